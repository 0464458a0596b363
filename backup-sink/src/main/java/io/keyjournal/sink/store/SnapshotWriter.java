package io.keyjournal.sink.store;

import io.keyjournal.core.Server;

/** A snapshot being written. Thread-safe: each server's part is written by a thread of its own. */
public interface SnapshotWriter extends AutoCloseable {
  /** Starts the part of a server, at most once for each. */
  PartWriter part(Server server);

  /**
   * Makes the snapshot durable and lists it, in one step. The manifest names only finished parts.
   *
   * @return false if a snapshot of this id exists, which then stays as it is
   */
  boolean commit(Manifest manifest);

  /** Discards all that was not committed. Never throws: the next run clears what is left. */
  @Override
  void close();
}
