package io.keyjournal.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.LongRange;
import org.junit.jupiter.api.Test;

class DeadlineTest {
  private static final long NOW = 1_800_000_000_000L;

  @Test
  void readsATtlAsMemcachedDoes() {
    assertThat(Deadline.ofTtl(0, NOW)).isEqualTo(Deadline.NEVER);
    assertThat(Deadline.ofTtl(2_592_000, NOW).epochMillis()).isEqualTo(NOW + 2_592_000_000L);
    assertThat(Deadline.ofTtl(2_592_001, NOW).hasPassed(NOW)).isTrue();
    assertThat(Deadline.ofTtl(-1, NOW).hasPassed(NOW)).isTrue();
    assertThat(Deadline.ofTtl(1_900_000_000, NOW).epochMillis()).isEqualTo(1_900_000_000_000L);
  }

  @Test
  void onlyNeverBecomesATtlOfZero() {
    assertThat(Deadline.NEVER.toTtl(5, NOW)).isZero();
    assertThat(new Deadline(NOW + 1).toTtl(5, NOW)).isOne();
    assertThat(new Deadline(NOW).toTtl(5, NOW)).isNegative();
    assertThat(new Deadline(Long.MAX_VALUE - 1000).toTtl(5, NOW)).isEqualTo(Integer.MAX_VALUE);
  }

  @Property(seed = "3")
  void aTtlMeansTheSameDeadlineWhateverTheServersClockSays(
      @ForAll @LongRange(min = 1, max = 9_000_000_000L) long lifeMillis,
      @ForAll @LongRange(min = 1, max = 2_000_000_000) long serverNow) {
    int ttl = new Deadline(NOW + lifeMillis).toTtl(serverNow, NOW);
    long exp = ttl > 2_592_000 ? ttl : serverNow + ttl;
    assertThat(Deadline.ofServerTime(exp, serverNow, NOW).epochMillis())
        .isCloseTo(NOW + lifeMillis, within(1000L));
  }
}
