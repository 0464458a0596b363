package io.keyjournal.benchmarks;

import io.keyjournal.cli.demo.ShopData;
import io.keyjournal.core.Deadline;
import io.keyjournal.core.Key;
import io.keyjournal.core.Pool;
import io.keyjournal.core.Server;
import io.keyjournal.journal.Journal;
import io.keyjournal.journal.JournalConfig;
import io.keyjournal.journal.Publisher;
import io.keyjournal.schemas.Command;
import io.keyjournal.schemas.Event;
import java.time.Duration;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** The reference load as the events that the library would journal for it. */
final class JournalLoad {
  private static final int VALUE_BYTES = 290;

  private JournalLoad() {}

  static Journal open(String kafka, Pool pool) {
    return new Journal(JournalConfig.of(kafka, pool).withTimeout(Duration.ofMinutes(1)));
  }

  static void publish(Journal journal, Server server, int from, int to) {
    String name = server.name();
    publish(journal, IntStream.range(from, to), item -> set(item, name, VALUE_BYTES));
  }

  /** Returns once Kafka has an event for each number. */
  static void publish(Journal journal, IntStream numbers, IntFunction<Event> event) {
    Publisher.Batch batch = journal.publisher().batch();
    numbers.mapToObj(event).forEach(batch::add);
    batch.await();
  }

  static Event set(int item, String server, int size) {
    long now = System.currentTimeMillis();
    Deadline deadline = Deadline.ofTtl(ShopData.ttl(item), now);
    return Command.set(Key.of(ShopData.key(item)), server, deadline, size, now, "shop");
  }
}
