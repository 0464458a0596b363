package io.keyjournal.index.stats;

import io.keyjournal.core.Deadline;
import java.time.Duration;
import java.util.List;

/** The bars of the TTL histogram: how long an item has left, each band above the one before. */
public enum TtlBand {
  MINUTE("up to 1m", Duration.ofMinutes(1).toMillis()),
  TEN_MINUTES("up to 10m", Duration.ofMinutes(10).toMillis()),
  HOUR("up to 1h", Duration.ofHours(1).toMillis()),
  SIX_HOURS("up to 6h", Duration.ofHours(6).toMillis()),
  DAY("up to 1d", Duration.ofDays(1).toMillis()),
  WEEK("up to 7d", Duration.ofDays(7).toMillis()),
  MONTH("up to 30d", Duration.ofDays(30).toMillis()),
  LONGER("over 30d", Long.MAX_VALUE),
  NEVER("never", Long.MAX_VALUE);

  private static final List<TtlBand> ALL = List.of(values());

  private final String label;
  private final long maxMillis;

  TtlBand(String label, long maxMillis) {
    this.label = label;
    this.maxMillis = maxMillis;
  }

  public String label() {
    return label;
  }

  static TtlBand of(Deadline deadline, long now) {
    if (deadline.isNever()) {
      return NEVER;
    }
    int band = 0;
    while (deadline.epochMillis() - now > ALL.get(band).maxMillis) {
      band++;
    }
    return ALL.get(band);
  }
}
