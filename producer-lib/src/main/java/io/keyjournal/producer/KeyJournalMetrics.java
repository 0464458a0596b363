package io.keyjournal.producer;

import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.util.function.ToLongFunction;

/** Shows a journal's {@link JournalStats} in Micrometer, which only this class needs. */
public final class KeyJournalMetrics implements MeterBinder {
  private static final String PREFIX = "keyjournal.client.";

  private final KeyJournal journal;

  /** Its meters are tagged with the journal's pool. */
  public KeyJournalMetrics(KeyJournal journal) {
    this.journal = journal;
  }

  @Override
  public void bindTo(MeterRegistry registry) {
    Gauge.builder(PREFIX + "buffered", journal, source -> source.stats().buffered())
        .tag("pool", journal.pool())
        .register(registry);
    count(registry, "events", outcome("delivered"), JournalStats::delivered);
    count(registry, "events", outcome("dropped"), JournalStats::dropped);
    count(registry, "gaps", Tags.empty(), JournalStats::gaps);
    count(registry, "sender.restarts", Tags.empty(), JournalStats::senderRestarts);
    count(registry, "guard.misses", outcome("repaired"), JournalStats::repaired);
    count(registry, "guard.misses", outcome("absent"), JournalStats::absent);
    count(registry, "guard.misses", outcome("in_doubt"), JournalStats::inDoubt);
    count(registry, "guard.writes", outcome("refused"), JournalStats::refusedWrites);
    count(registry, "guard.writes", outcome("unannounced"), JournalStats::unannouncedWrites);
  }

  private static Tags outcome(String name) {
    return Tags.of("outcome", name);
  }

  private void count(
      MeterRegistry registry, String name, Tags tags, ToLongFunction<JournalStats> total) {
    FunctionCounter.builder(PREFIX + name, journal, source -> total.applyAsLong(source.stats()))
        .tags(tags.and("pool", journal.pool()))
        .register(registry);
  }
}
