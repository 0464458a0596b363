package io.keyjournal.index.purge;

import io.keyjournal.core.KeyFilter;
import io.keyjournal.core.Run;
import io.keyjournal.core.Server;
import io.keyjournal.index.entry.IndexEntry;
import io.keyjournal.index.entry.IndexEntry.State;
import io.keyjournal.index.store.IndexSources;
import io.keyjournal.journal.Publisher;
import io.keyjournal.schemas.Command;
import io.keyjournal.schemas.Event;
import io.keyjournal.schemas.Notice;
import io.keyjournal.schemas.Observation;
import io.keyjournal.wire.Connection;
import io.keyjournal.wire.Item;
import io.keyjournal.wire.Miss;
import io.keyjournal.wire.ServerStats;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Predicate;

/** Journals the end of a purge that was not done, so that it stands only for what it deleted. */
record PurgeRemains(String job, PurgeMatches matches, Publisher.Batch events) {
  private static final Run UNKNOWN_RUN = new Run(0, 0);

  void journal() {
    events.await();
    matches.index.catchUp(matches.progress);
    KeyFilter spared = matches.spared();
    forEachLeft(entry -> !spared.matches(entry.key()), this::findUnjournaledDeletes);
    events.add(new Notice.PurgeCancelled(job, System.currentTimeMillis(), IndexSources.PURGE));
    events.await();
    if (!matches.request.asksAboutWriters() && matches.mayBeGuarded()) {
      KeyFilter marked = matches.marked();
      forEachLeft(
          entry ->
              entry.journaled()
                  && matches.guard.matches(entry.key())
                  && marked.matches(entry.key()),
          this::unpurge);
      events.await();
    }
    matches.index.catchUp(matches.progress);
  }

  private void forEachLeft(
      Predicate<IndexEntry> wanted, BiConsumer<Server, List<IndexEntry>> action) {
    matches.forEachIndexed(
        State.LIVE,
        entries -> {
          matches.progress.stopIfCancelled();
          for (Server server : matches.pool.servers()) {
            action.accept(
                server,
                entries.stream()
                    .filter(e -> e.server().equals(server.name()))
                    .filter(wanted)
                    .toList());
          }
        });
  }

  /** A node that was killed may have deleted keys that it had no time to journal. */
  private void findUnjournaledDeletes(Server server, List<IndexEntry> listed) {
    List<Event> found = new ArrayList<>();
    matches.pool.use(
        server, connection -> listed.forEach(entry -> ifDeleted(connection, entry, found)));
    found.forEach(events::add);
  }

  private void ifDeleted(Connection server, IndexEntry entry, List<Event> found) {
    ServerStats stats = server.opened();
    // Without a delete in this process, it was a restart that took the item.
    long startedAt = stats.readAt() - (stats.time() - stats.run().startedAt()) * 1000;
    if (stats.deletes() == 0 || entry.asOf() < startedAt) {
      return;
    }
    long time = System.currentTimeMillis();
    server.inspect(
        entry.key(),
        Item.Handler.of(
            item -> {},
            (key, why) -> {
              if (why == Miss.ABSENT) {
                found.add(
                    new Command.PurgeDelete(
                        key, entry.server(), job, true, time, IndexSources.PURGE));
              }
            }));
  }

  private void unpurge(Server server, List<IndexEntry> guarded) {
    List<Event> found = new ArrayList<>();
    long time = System.currentTimeMillis();
    matches.pool.use(
        server,
        connection -> {
          Run run = connection.opened().run();
          for (IndexEntry entry : guarded) {
            connection.inspect(
                entry.key(),
                Item.Handler.ofHits(item -> found.add(unpurged(entry, item, run, time))));
          }
        });
    if (!matches.pool.isReachable(server)) {
      // The index's word must do. The vault copies only what the server turns out to hold.
      found.clear();
      for (IndexEntry e : guarded) {
        found.add(
            new Observation.Unpurged(
                e.key(),
                e.server(),
                e.deadline(),
                e.size(),
                UNKNOWN_RUN,
                0,
                true,
                e.asOf(),
                IndexSources.PURGE));
      }
    }
    found.forEach(events::add);
  }

  private static Event unpurged(IndexEntry entry, Item item, Run run, long time) {
    boolean journaled = entry.size() < 0 || entry.size() == item.size();
    return new Observation.Unpurged(
        item.key(),
        entry.server(),
        item.deadline(),
        item.size(),
        run,
        item.cas(),
        journaled,
        time,
        IndexSources.PURGE);
  }
}
