package io.keyjournal.index.purge;

import io.keyjournal.core.Key;
import io.keyjournal.core.KeyFilter;
import io.keyjournal.core.Server;
import io.keyjournal.core.operation.Progress;
import io.keyjournal.index.KeyIndex;
import io.keyjournal.index.entry.Selection;
import io.keyjournal.index.store.Sources;
import io.keyjournal.journal.Fence;
import io.keyjournal.journal.Journal;
import io.keyjournal.journal.Publisher;
import io.keyjournal.schemas.Purged;
import io.keyjournal.wire.Outcome;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Deletes the matches that the index held when a purge began, and journals them by the thousand, as
 * {@link Purged} records. What it leaves is for the {@link Deleter}. For one thread.
 */
final class BulkDeleter {
  /** Each record repeats the filter. */
  static final int MAX_FILTER_LENGTH = 4096;

  private static final int KEYS_PER_RECORD = 1000;

  private final String job;
  private final KeyFilter filter;
  private final Fence began;
  private final Target target;
  private final Publisher.Batch journal;
  private final Progress progress;

  /** A record speaks for all the keys before its own, so none can follow a key that stayed. */
  private final Set<Server> broken = new HashSet<>();

  private long deleted;

  BulkDeleter(
      String job,
      KeyFilter filter,
      Fence began,
      Target target,
      Publisher.Batch journal,
      Progress progress) {
    this.job = job;
    this.filter = filter;
    this.began = began;
    this.target = target;
    this.journal = journal;
    this.progress = progress;
  }

  /** Returns how many items the servers let go. */
  long run(KeyIndex index) {
    index.forEachUnchanged(
        Selection.of(filter),
        began,
        entries -> {
          progress.stopIfCancelled();
          target.keysByServer(entries).forEach(this::delete);
        });
    return deleted;
  }

  private void delete(Server server, List<Key> keys) {
    if (broken.contains(server)) {
      return;
    }
    List<Chunk> chunks = new ArrayList<>();
    for (int from = 0; from < keys.size(); from += KEYS_PER_RECORD) {
      chunks.add(new Chunk(keys.subList(from, Math.min(keys.size(), from + KEYS_PER_RECORD))));
    }
    long sentAfter = System.currentTimeMillis();
    try {
      target
          .pool()
          .use(
              server,
              connection -> chunks.forEach(c -> c.asked.forEach(key -> connection.delete(key, c))));
    } finally {
      chunks.forEach(chunk -> journal(server, chunk, sentAfter));
    }
  }

  private void journal(Server server, Chunk chunk, long time) {
    Key last = chunk.asked.get(chunk.asked.size() - 1);
    int partition = Journal.partitionOf(last, began.partitions());
    long before = began.offsets().get(partition);
    String name = server.name();
    Purged record =
        new Purged(job, name, filter, partition, before, last, chunk.held, time, Sources.PURGE);
    if (chunk.gone < chunk.asked.size()) {
      broken.add(server);
    }
    if (broken.contains(server)) {
      record.commands().forEach(journal::add);
    } else {
      journal.add(record);
    }
    deleted += chunk.held.size();
    progress.advance(chunk.held.size());
  }

  private static final class Chunk implements Outcome.Handler {
    private final List<Key> asked;
    private final List<Key> held = new ArrayList<>();
    private int gone;

    Chunk(List<Key> asked) {
      this.asked = asked;
    }

    @Override
    public void accept(Key key, Outcome outcome) {
      gone += outcome.isRejected() ? 0 : 1;
      if (outcome == Outcome.DONE) {
        held.add(key);
      }
    }
  }
}
