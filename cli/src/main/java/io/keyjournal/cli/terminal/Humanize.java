package io.keyjournal.cli.terminal;

import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Numbers and times as people read them. */
public final class Humanize {
  private static final List<String> SIZES = List.of("KiB", "MiB", "GiB", "TiB");

  private Humanize() {}

  public static String count(long number) {
    StringBuilder digits = new StringBuilder(Long.toString(number));
    for (int at = digits.length() - 3; at > (number < 0 ? 1 : 0); at -= 3) {
      digits.insert(at, ',');
    }
    return digits.toString();
  }

  /** A count with its noun, such as {@code 1 key} or {@code 2 keys}. */
  public static String count(long number, String noun) {
    return count(number) + " " + noun + (number == 1 ? "" : "s");
  }

  public static String bytes(long bytes) {
    if (bytes < 1024) {
      return bytes + " B";
    }
    double amount = bytes / 1024.0;
    int unit = 0;
    while (amount >= 1023.95 && unit < SIZES.size() - 1) {
      amount /= 1024;
      unit++;
    }
    long tenths = Math.round(amount * 10);
    return tenths / 10 + "." + tenths % 10 + " " + SIZES.get(unit);
  }

  /** Rounds down, so that only a whole share reads 100%. */
  public static String percent(double share) {
    return (int) (share * 100) + "%";
  }

  /** The two largest units, such as {@code 3h 20m}. */
  public static String seconds(long seconds) {
    Duration time = Duration.ofSeconds(Math.max(0, seconds));
    if (time.toDays() > 0) {
      return time.toDays() + "d " + time.toHoursPart() + "h";
    }
    if (time.toHours() > 0) {
      return time.toHours() + "h " + time.toMinutesPart() + "m";
    }
    return (time.toMinutes() > 0 ? time.toMinutes() + "m " : "") + time.toSecondsPart() + "s";
  }

  public static String time(Instant moment) {
    return moment.truncatedTo(ChronoUnit.SECONDS).toString();
  }

  public static String ago(Instant moment) {
    return seconds(Duration.between(moment, Instant.now()).toSeconds()) + " ago";
  }

  /** A deadline, which is null for never. */
  public static String expiry(@Nullable Instant deadline) {
    if (deadline == null) {
      return "never";
    }
    Duration left = Duration.between(Instant.now(), deadline);
    return left.isNegative() ? ago(deadline) : "in " + seconds(left.toSeconds());
  }
}
