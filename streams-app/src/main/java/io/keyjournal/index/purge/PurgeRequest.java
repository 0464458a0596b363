package io.keyjournal.index.purge;

import io.keyjournal.core.operation.BadInputException;
import io.keyjournal.index.entry.Selection;

/**
 * What to purge.
 *
 * @param selection its state is ignored
 * @param max delete nothing if more items than this match
 * @param rate deletes a second, over all servers; 0 for no limit
 * @param force whether guarded keys may go
 */
public record PurgeRequest(Selection selection, long max, long rate, boolean force) {
  public static final long NO_MAX = Long.MAX_VALUE;

  public PurgeRequest {
    if (max < 0) {
      throw new BadInputException("the max of a purge cannot be negative");
    }
    if (rate < 0) {
      throw new BadInputException("the rate of a purge cannot be negative");
    }
    selection = selection.withState(null);
  }

  public static PurgeRequest of(Selection selection) {
    return new PurgeRequest(selection, NO_MAX, 0, false);
  }

  /** Only the index knows who wrote a value and when, so such a purge has no use for a crawl. */
  boolean asksAboutWriters() {
    return selection.writtenAfter() != null || selection.source() != null;
  }
}
