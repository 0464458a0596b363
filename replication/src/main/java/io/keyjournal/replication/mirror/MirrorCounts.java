package io.keyjournal.replication.mirror;

import io.keyjournal.core.Key;
import io.keyjournal.replication.mirror.MirrorStatus.Rejection;
import io.keyjournal.wire.Outcome;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;

/** What all of a mirror's standbys have taken. Thread-safe. */
final class MirrorCounts {
  private static final int MAX_NAMED = 100;

  final LongAdder copied = new LongAdder();
  final LongAdder present = new LongAdder();
  final LongAdder deleted = new LongAdder();

  private final List<Rejection> rejections = new ArrayList<>();
  private long rejected;

  synchronized void reject(Key key, Outcome outcome) {
    if (++rejected <= MAX_NAMED) {
      rejections.add(new Rejection(key, outcome.problem()));
    }
  }

  synchronized MirrorStatus status(Duration lag, long lagEvents, List<String> problems) {
    return new MirrorStatus(
        copied.sum(),
        present.sum(),
        deleted.sum(),
        rejected,
        List.copyOf(rejections),
        lag,
        lagEvents,
        problems);
  }
}
