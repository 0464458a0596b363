package io.keyjournal.core;

import io.keyjournal.core.operation.BadInputException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HexFormat;
import java.util.concurrent.ThreadLocalRandom;
import java.util.regex.Pattern;

/** A snapshot's name within its store, whatever its pool. Safe as a file name. */
public record SnapshotId(String text) implements Comparable<SnapshotId> {
  private static final Pattern FORM = Pattern.compile("[A-Za-z0-9][A-Za-z0-9._-]{0,199}");

  public SnapshotId {
    if (!isValid(text)) {
      throw new BadInputException(
          "'%s' is not a snapshot id: write up to 200 letters, digits, '.', '_' or '-'"
              .formatted(Printable.of(text)));
    }
  }

  public static boolean isValid(String text) {
    return FORM.matcher(text).matches();
  }

  /** A new id, such as {@code 20270101T030000Z-5f3a9c}. */
  public static SnapshotId unique(Instant now) {
    return at(now, HexFormat.of().toHexDigits(ThreadLocalRandom.current().nextLong(), 6));
  }

  /** The id for a time slot. The suffix keeps apart the pools and schedules that share a store. */
  public static SnapshotId at(Instant slot, String suffix) {
    String time = slot.truncatedTo(ChronoUnit.SECONDS).toString();
    return new SnapshotId(time.replace("-", "").replace(":", "") + "-" + suffix);
  }

  /** Whether the id begins with a time, so that its order among such ids is that of time. */
  public boolean isDated() {
    return text.matches("\\d{8}T\\d{6}Z-.*");
  }

  @Override
  public int compareTo(SnapshotId other) {
    return text.compareTo(other.text);
  }

  @Override
  public String toString() {
    return text;
  }
}
