package io.keyjournal.index.stats;

import io.keyjournal.index.entry.IndexEntry;
import io.keyjournal.index.entry.IndexEntry.State;

/**
 * Totals over some entries.
 *
 * @param keys the live ones
 * @param bytes in the values of the live ones, as far as their sizes are known
 * @param journaled the live ones whose value came through the journal
 */
public record EntryTotals(long keys, long bytes, long journaled, long lost) {
  public static final EntryTotals ZERO = new EntryTotals(0, 0, 0, 0);

  EntryTotals with(IndexEntry entry) {
    return entry.state() == State.LOST
        ? new EntryTotals(keys, bytes, journaled, lost + 1)
        : new EntryTotals(
            keys + 1,
            bytes + Math.max(0, entry.size()),
            journaled + (entry.journaled() ? 1 : 0),
            lost);
  }

  EntryTotals plus(EntryTotals other) {
    return new EntryTotals(
        keys + other.keys, bytes + other.bytes, journaled + other.journaled, lost + other.lost);
  }

  EntryTotals minus(EntryTotals part) {
    return plus(new EntryTotals(-part.keys, -part.bytes, -part.journaled, -part.lost));
  }

  /** From 0 to 1; 0 without keys. */
  public double journaledShare() {
    return keys == 0 ? 0 : (double) journaled / keys;
  }
}
