package io.keyjournal.proxy;

import static org.assertj.core.api.Assertions.assertThat;

import io.keyjournal.core.Key;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class FailedReadsTest {
  private static final Key KEY = Key.of("session:0");

  private final AtomicLong nanos = new AtomicLong();
  private final FailedReads reads = new FailedReads(nanos::get);

  @Test
  void aFailureCountsForItsOwnClientAndNoLongerThanAPageRuns() {
    reads.add("web1", KEY);
    nanos.addAndGet(FailedReads.MAX_AGE.toNanos());
    assertThat(reads.includes("web1", KEY)).isTrue();
    assertThat(reads.includes("web2", KEY)).isFalse();
    nanos.incrementAndGet();
    assertThat(reads.includes("web1", KEY)).isFalse();
  }

  @Test
  void theOldestFailureMakesRoom() {
    for (int i = 0; i <= FailedReads.MAX_REMEMBERED; i++) {
      reads.add("web1", Key.of("session:" + i));
    }
    assertThat(reads.includes("web1", KEY)).isFalse();
    assertThat(reads.includes("web1", Key.of("session:1"))).isTrue();
  }
}
