package io.keyjournal.index.store;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class CountCacheTest {
  private final AtomicLong now = new AtomicLong();
  private final AtomicInteger scans = new AtomicInteger();
  private final List<Runnable> background = new ArrayList<>();
  private final CountCache<Integer, Integer> recounts =
      new CountCache<>(
          now::get,
          (size, rows) -> {
            rows.add(size);
            return scans.incrementAndGet();
          });

  private int scanServing(int rows, long atMillis) {
    now.set(atMillis);
    return recounts.get(rows, background::add);
  }

  @Test
  void aSmallCountIsAlwaysNew() {
    assertThat(List.of(scanServing(50_000, 0), scanServing(50_000, 0))).containsExactly(1, 2);
  }

  @Test
  void aLargerOneServesForAWhile() {
    assertThat(scanServing(250_000, 0)).isEqualTo(1);
    assertThat(scanServing(250_000, 4999)).isEqualTo(1);
    assertThat(scanServing(250_000, 5000)).isEqualTo(2);
  }

  @Test
  void aHugeOneIsRenewedInTheBackgroundUnlessItIsVeryOld() {
    assertThat(scanServing(2_500_000, 0)).isEqualTo(1);
    assertThat(scanServing(2_500_000, 60_000)).isEqualTo(1);
    assertThat(scanServing(2_500_000, 61_000)).isEqualTo(1);
    assertThat(background).hasSize(1);
    background.get(0).run();

    assertThat(scanServing(2_500_000, 62_000)).isEqualTo(2);
    assertThat(scanServing(2_500_000, 1_000_000)).isEqualTo(3);
  }
}
