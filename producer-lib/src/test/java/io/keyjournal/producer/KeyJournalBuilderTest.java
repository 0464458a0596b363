package io.keyjournal.producer;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.keyjournal.core.operation.BadInputException;
import java.net.URI;
import java.time.Duration;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

class KeyJournalBuilderTest {
  private static final URI SINK = URI.create("http://127.0.0.1:1");

  private static void refuses(Consumer<KeyJournalBuilder> mistake, String reason) {
    assertThatThrownBy(() -> mistake.accept(KeyJournal.builder()))
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining(reason);
  }

  @Test
  void namesWhatIsWrong() {
    refuses(KeyJournalBuilder::build, "no Kafka is set");
    refuses(builder -> builder.kafka("broker"), "write HOST:PORT");
    refuses(builder -> builder.kafka("broker:90920"), "write HOST:PORT");
    refuses(builder -> builder.pool("a.b"), "pool name");
    refuses(builder -> builder.source(" "), "a source has");
    refuses(builder -> builder.include(""), "the glob is empty");
    refuses(builder -> builder.bufferSize(0), "at least one event");
    refuses(builder -> builder.token("a\r\nb"), "printable ASCII");
    refuses(builder -> builder.guardTimeout(Duration.ZERO), "guard timeout");
    refuses(builder -> builder.guard("*", URI.create("sink:8711")), "http://HOST:PORT");
    refuses(builder -> builder.guard("a*", SINK).guard("b*", SINK.resolve("/b")), "one sink");
    refuses(builder -> builder.kafka("127.0.0.1:1").writeThrough(true).build(), "call guard()");
  }
}
