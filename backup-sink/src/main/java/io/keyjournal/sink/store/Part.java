package io.keyjournal.sink.store;

import io.keyjournal.core.Run;
import io.keyjournal.core.Server;

/**
 * One server's share of a snapshot.
 *
 * @param run the server's run; {@link #UNKNOWN_RUN} for an imported dump
 * @param flushes how many {@code flush_all} the run had seen when the snapshot began
 * @param held how many matching items the server held, which an increment does not all store
 * @param cold a new run holding under half of the server's last good count
 * @param partial items may be missing, as when the keys came from an index that may not know all
 */
public record Part(
    Server server,
    Run run,
    long flushes,
    long held,
    boolean cold,
    boolean partial,
    Contents contents) {
  public static final Run UNKNOWN_RUN = new Run(0, 0);

  public long bytes() {
    return contents.pieces().stream().mapToLong(Contents.Piece::bytes).sum();
  }
}
