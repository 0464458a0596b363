package io.keyjournal.faults.model;

import io.keyjournal.faults.model.HistoryEntry.Fault;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Things that each lasted a while, in the order of their starts, and quick to search by time. */
final class Intervals<T> {
  private final List<T> items;
  private final ToLongFunction<T> end;
  private final long[] starts;

  /** For each item, the latest end of it and all before it. */
  private final long[] latestEnds;

  Intervals(Stream<T> items, ToLongFunction<T> start, ToLongFunction<T> end) {
    this.items = items.sorted(Comparator.comparingLong(start)).toList();
    this.end = end;
    starts = this.items.stream().mapToLong(start).toArray();
    latestEnds = this.items.stream().mapToLong(end).toArray();
    Arrays.parallelPrefix(latestEnds, Math::max);
  }

  static Intervals<Fault> of(Stream<Fault> faults) {
    return new Intervals<>(faults, Fault::start, Fault::end);
  }

  /** Those that had not ended before one time, and had begun by another. */
  Stream<T> overlapping(long from, long to) {
    return IntStream.range(countBelow(latestEnds, from), countBelow(starts, to + 1))
        .mapToObj(items::get)
        .filter(item -> end.applyAsLong(item) >= from);
  }

  /** Those that began before a time, the latest first. */
  Stream<T> backFrom(long time) {
    int count = countBelow(starts, time);
    return IntStream.range(0, count).mapToObj(back -> items.get(count - 1 - back));
  }

  private static int countBelow(long[] sorted, long limit) {
    int low = 0;
    int high = sorted.length;
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (sorted[middle] < limit) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }
}
