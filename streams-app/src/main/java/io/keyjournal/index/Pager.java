package io.keyjournal.index;

import io.keyjournal.core.thread.Threads;
import io.keyjournal.index.entry.Entry;
import io.keyjournal.index.entry.Place;
import io.keyjournal.index.entry.Selection;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import java.util.function.IntToLongFunction;
import org.jspecify.annotations.Nullable;

/** The selected entries of all partitions. */
record Pager(Cluster cluster, Executor executor, Selection selection) {
  private static final int BATCH = KeyIndex.MAX_LIMIT;

  /** Merges the partitions' listings into one. */
  KeyIndex.Page page(@Nullable Place start, int limit) {
    List<Entry> found = new ArrayList<>();
    Place after = start;
    do {
      int share = share(limit + 1 - found.size(), cluster.partitions());
      List<Question.Entries> lists =
          cluster.askAll(new Question.Listing(selection, Long.MAX_VALUE, after, share));
      // Beyond the last entry of a partition that has more, the merged list may have holes.
      Optional<Place> horizon =
          lists.stream()
              .filter(entries -> entries.list().size() == share)
              .map(entries -> entries.list().get(share - 1))
              .min(Entry.ORDER)
              .map(Place::of);
      lists.stream()
          .flatMap(entries -> entries.list().stream())
          .filter(entry -> horizon.isEmpty() || !horizon.get().isBefore(entry))
          .sorted(Entry.ORDER)
          .forEachOrdered(found::add);
      after = horizon.orElse(null);
    } while (after != null && found.size() <= limit);
    return found.size() <= limit
        ? new KeyIndex.Page(found, Optional.empty())
        : new KeyIndex.Page(
            found.subList(0, limit), Optional.of(Place.of(found.get(limit - 1)).write()));
  }

  /** Keys spread evenly, so this many from each partition nearly always fill the page. */
  private static int share(int wanted, int partitions) {
    double mean = (double) wanted / partitions;
    return (int) Math.min(wanted, Math.ceil(mean + 3 * Math.sqrt(mean) + 2));
  }

  /**
   * Lists the whole index in batches, each read while the one before it is handled.
   *
   * @param before for each partition, the offset from which on an event leaves its key out
   */
  void forEach(IntToLongFunction before, Consumer<List<Entry>> batches) {
    int partitions = cluster.partitions();
    Future<List<Entry>> next = read(0, before, null);
    for (int partition = 0; partition < partitions; ) {
      List<Entry> batch = Threads.result(next);
      if (batch.size() == BATCH) {
        next = read(partition, before, Place.of(batch.get(BATCH - 1)));
      } else if (++partition < partitions) {
        next = read(partition, before, null);
      }
      if (!batch.isEmpty()) {
        batches.accept(batch);
      }
    }
  }

  private Future<List<Entry>> read(int partition, IntToLongFunction before, @Nullable Place after) {
    Question.Listing listing =
        new Question.Listing(selection, before.applyAsLong(partition), after, BATCH);
    return CompletableFuture.supplyAsync(() -> cluster.askOne(partition, listing).list(), executor);
  }
}
