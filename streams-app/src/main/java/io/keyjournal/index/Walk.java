package io.keyjournal.index;

import io.keyjournal.core.thread.Threads;
import io.keyjournal.index.entry.Entry;
import io.keyjournal.index.entry.Place;
import io.keyjournal.index.entry.Selection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import java.util.function.IntToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Lists the whole index in batches, each read while the one before it is handled.
 *
 * @param before for each partition, the offset from which on an event leaves its key out
 */
record Walk(Cluster cluster, Executor executor, Selection selection, IntToLongFunction before) {
  private static final int BATCH = KeyIndex.MAX_LIMIT;

  void forEach(Consumer<List<Entry>> batches) {
    int partitions = cluster.partitions();
    Future<List<Entry>> next = read(0, null);
    for (int partition = 0; partition < partitions; ) {
      List<Entry> batch = Threads.result(next);
      if (batch.size() == BATCH) {
        next = read(partition, Place.of(batch.get(BATCH - 1)));
      } else if (++partition < partitions) {
        next = read(partition, null);
      }
      if (!batch.isEmpty()) {
        batches.accept(batch);
      }
    }
  }

  private Future<List<Entry>> read(int partition, @Nullable Place after) {
    Question.Listing listing =
        new Question.Listing(selection, before.applyAsLong(partition), after, BATCH);
    return CompletableFuture.supplyAsync(() -> cluster.askOne(partition, listing).list(), executor);
  }
}
