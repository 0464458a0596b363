package io.keyjournal.core;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Compares the keys that are held, as by a snapshot, with those that are wanted, by their globs
 * alone.
 */
public final class FilterCoverage {
  private FilterCoverage() {}

  /** False only if no wanted key can be held. */
  public static boolean mayOverlap(KeyFilter held, KeyFilter wanted) {
    List<Glob> excluded =
        Stream.concat(held.exclude().stream(), wanted.exclude().stream()).toList();
    Predicate<Glob> counts = glob -> excluded.stream().noneMatch(wide -> includes(wide, glob));
    return held.match().stream()
        .filter(counts)
        .anyMatch(
            one ->
                wanted.match().stream().filter(counts).anyMatch(other -> mayOverlap(one, other)));
  }

  /** True only if every wanted key is held. */
  public static boolean covers(KeyFilter held, KeyFilter wanted) {
    return wanted.match().stream().allMatch(glob -> covers(held, glob, wanted.exclude()));
  }

  private static boolean covers(KeyFilter held, Glob wanted, List<Glob> unwanted) {
    if (Glob.quote(new String(wanted.prefix(), UTF_8)).equals(wanted.toString())) {
      return held.matches(wanted.prefix());
    }
    return held.match().stream().anyMatch(glob -> includes(glob, wanted))
        && held.exclude().stream()
            .allMatch(glob -> !mayOverlap(glob, wanted) || unwanted.contains(glob));
  }

  private static boolean includes(Glob wide, Glob narrow) {
    return wide.equals(narrow)
        || (wide.isPrefixOnly()
            && wide.prefix().length <= narrow.prefix().length
            && mayOverlap(wide, narrow));
  }

  private static boolean mayOverlap(Glob one, Glob other) {
    int shared = Math.min(one.prefix().length, other.prefix().length);
    return Arrays.equals(one.prefix(), 0, shared, other.prefix(), 0, shared);
  }
}
