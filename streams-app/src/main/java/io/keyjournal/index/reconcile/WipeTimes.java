package io.keyjournal.index.reconcile;

import io.keyjournal.wire.ServerStats;

/** When a server started and was last flushed, on our clock. Its own ticks once a second. */
final class WipeTimes {
  /** A time that is known only to lie between two others, in Unix milliseconds. */
  record Span(long earliest, long latest) {}

  private WipeTimes() {}

  static Span start(ServerStats stats) {
    // memcached starts with an uptime of 2.
    long latest = ours(stats, stats.run().startedAt() + 2);
    return new Span(latest - 1100, latest);
  }

  /** Meaningful once {@link #wasFlushed}. */
  static Span flush(ServerStats stats) {
    long time = ours(stats, stats.flushedAt());
    return new Span(time - 1100, time + 1000);
  }

  /** A delayed flush strikes up to a second early. */
  static boolean wasFlushed(ServerStats stats) {
    return stats.flushedAt() != 0 && stats.flushedAt() <= stats.time() + 1;
  }

  /** Whether a flush has struck between two readings of one run. */
  static boolean wasFlushedSince(ServerStats earlier, ServerStats stats) {
    return wasFlushed(stats)
        && (!wasFlushed(earlier)
            || stats.flushedAt() != earlier.flushedAt()
            || (stats.flushes() > earlier.flushes() && stats.options().flushes()));
  }

  private static long ours(ServerStats stats, long serverSeconds) {
    return stats.readAt() - (stats.time() - serverSeconds) * 1000;
  }
}
