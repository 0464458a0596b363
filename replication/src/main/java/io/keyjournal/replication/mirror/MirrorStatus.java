package io.keyjournal.replication.mirror;

import io.keyjournal.core.Key;
import java.time.Duration;
import java.util.List;

/**
 * How far a mirror has come.
 *
 * @param copied items written to a standby; a key counts again each time it changes
 * @param present items left as the standby had them, which only a fill does
 * @param deleted items removed from a standby
 * @param rejected items that could not be copied
 * @param rejections the first of those, by name
 * @param lag how long ago the standbys were last known to hold every journaled change; it grows
 *     while Kafka or a server is down
 * @param lagEvents events that Kafka had, when last asked, and that are not yet applied
 * @param problems one line for each server, and for Kafka, that does not answer now, and for each
 *     standby that is too small
 */
public record MirrorStatus(
    long copied,
    long present,
    long deleted,
    long rejected,
    List<Rejection> rejections,
    Duration lag,
    long lagEvents,
    List<String> problems) {

  /** An item that a standby lacks, and why. */
  public record Rejection(Key key, String reason) {}

  public boolean isPartial() {
    return rejected > 0 || !problems.isEmpty();
  }
}
