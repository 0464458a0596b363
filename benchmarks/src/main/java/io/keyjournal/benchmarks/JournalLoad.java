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
import java.time.Duration;

/** The reference load as the events that the library would journal for it. */
final class JournalLoad {
  private static final int VALUE_BYTES = 290;

  private JournalLoad() {}

  static Journal open(String kafka, Pool pool) {
    return new Journal(JournalConfig.of(kafka, pool).withTimeout(Duration.ofMinutes(1)));
  }

  static void publish(Journal journal, Server server, int from, int to) {
    Publisher.Batch batch = journal.publisher().batch();
    String name = server.name();
    for (int i = from; i < to; i++) {
      long now = System.currentTimeMillis();
      Deadline deadline = Deadline.ofTtl(ShopData.ttl(i), now);
      batch.add(Command.set(Key.of(ShopData.key(i)), name, deadline, VALUE_BYTES, now, "shop"));
    }
    batch.await();
  }
}
