package io.keyjournal.index.tally;

import io.keyjournal.index.entry.Entry;
import io.keyjournal.index.entry.Entry.State;

/**
 * Totals over some entries.
 *
 * @param keys the live ones
 * @param bytes in the values of the live ones, as far as their sizes are known
 * @param journaled the live ones whose value came through the journal
 */
public record Tally(long keys, long bytes, long journaled, long lost) {
  public static final Tally ZERO = new Tally(0, 0, 0, 0);

  Tally with(Entry entry) {
    return entry.state() == State.LOST
        ? new Tally(keys, bytes, journaled, lost + 1)
        : new Tally(
            keys + 1,
            bytes + Math.max(0, entry.size()),
            journaled + (entry.journaled() ? 1 : 0),
            lost);
  }

  Tally plus(Tally other) {
    return new Tally(
        keys + other.keys, bytes + other.bytes, journaled + other.journaled, lost + other.lost);
  }

  Tally minus(Tally part) {
    return plus(new Tally(-part.keys, -part.bytes, -part.journaled, -part.lost));
  }

  /** From 0 to 1; 0 without keys. */
  public double journaledShare() {
    return keys == 0 ? 0 : (double) journaled / keys;
  }
}
