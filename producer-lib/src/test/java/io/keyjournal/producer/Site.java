package io.keyjournal.producer;

import static org.assertj.core.api.Assertions.assertThat;

import io.keyjournal.core.Pool;
import io.keyjournal.core.operation.Progress;
import io.keyjournal.embedded.LocalMemcached;
import io.keyjournal.journal.Fence;
import io.keyjournal.journal.Journal;
import io.keyjournal.journal.JournalConfig;
import io.keyjournal.journal.JournalReader;
import io.keyjournal.schemas.Command;
import io.keyjournal.schemas.Event;
import io.keyjournal.schemas.Intent;
import io.keyjournal.testkit.TestKafka;
import io.keyjournal.testkit.TextClient;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import net.rubyeye.xmemcached.MemcachedClient;
import net.rubyeye.xmemcached.XMemcachedClientBuilder;
import net.rubyeye.xmemcached.command.BinaryCommandFactory;
import net.rubyeye.xmemcached.utils.Protocol;

/** A memcached and a one-partition journal for one test, and all that the test opens on them. */
final class Site implements AutoCloseable {
  static final Duration PATIENCE = Duration.ofSeconds(60);

  final Pool pool = TestKafka.newPool();
  final LocalMemcached memcached;
  private final Deque<AutoCloseable> opened = new ArrayDeque<>();
  private final Journal topic;
  private final JournalReader reader;

  Site() {
    this(TestKafka.address());
  }

  Site(String kafka) {
    memcached = own(LocalMemcached.start());
    topic = own(new Journal(JournalConfig.of(kafka, pool).withTimeout(PATIENCE)));
    topic.ensureTopic(1, Duration.ofDays(1));
    reader = own(topic.read(topic.start()));
  }

  <T extends AutoCloseable> T own(T resource) {
    opened.push(resource);
    return resource;
  }

  KeyJournalBuilder library() {
    return KeyJournal.builder()
        .kafka(topic.config().kafka())
        .pool(pool.name())
        .source("shop")
        .closeTimeout(PATIENCE);
  }

  KeyJournal journal() {
    return own(library().build());
  }

  static XMemcachedClientBuilder client(String servers, Protocol protocol) {
    XMemcachedClientBuilder builder = new XMemcachedClientBuilder(servers);
    builder.setOpTimeout(PATIENCE.toMillis());
    builder.setHealSessionInterval(50);
    builder.setSelectorPoolSize(1);
    if (protocol == Protocol.Binary) {
      builder.setCommandFactory(new BinaryCommandFactory());
    }
    return builder;
  }

  MemcachedClient attach(KeyJournal journal, Protocol protocol) throws IOException {
    return journal.attach(client(memcached.address(), protocol));
  }

  /** A client that the journal does not know. */
  TextClient stranger() {
    return own(new TextClient(memcached.server()));
  }

  /** The events in Kafka that no earlier call has returned. */
  List<Event> newEvents() {
    List<Event> events = new ArrayList<>();
    Fence end = topic.end();
    reader.readTo(end, (partition, event) -> events.add(event), Progress.NONE);
    return events;
  }

  List<Event> newEvents(KeyJournal journal) throws InterruptedException {
    assertThat(journal.flush(PATIENCE)).isTrue();
    return newEvents();
  }

  List<Command> newCommands(KeyJournal journal) throws InterruptedException {
    return newEvents(journal).stream().map(Command.class::cast).toList();
  }

  /** Such as {@code SET k}, with a question mark if the outcome is unknown. */
  static String summary(Event event) {
    if (event instanceof Intent intent) {
      return (intent instanceof Intent.Announced ? "INTENT " : "WITHDRAWN ") + intent.key();
    }
    return event instanceof Command command
        ? command.getClass().getSimpleName().toUpperCase(Locale.ROOT)
            + " "
            + command.key()
            + (command.certain() ? "" : "?")
        : event.getClass().getSimpleName();
  }

  List<String> newSummaries(KeyJournal journal) throws InterruptedException {
    return newEvents(journal).stream().map(Site::summary).toList();
  }

  @Override
  public void close() throws Exception {
    while (!opened.isEmpty()) {
      opened.pop().close();
    }
  }
}
