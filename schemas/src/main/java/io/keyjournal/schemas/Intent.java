package io.keyjournal.schemas;

import io.keyjournal.core.Key;

/**
 * Word of a call on a guarded key, apart from its outcome. An announcement is closed by a {@link
 * Command} with the same id, or by a withdrawal.
 */
public sealed interface Intent extends KeyEvent {
  /** Starts every id. In a stored record, that tells it from the id of a purge. */
  String ID_PREFIX = "i-";

  /**
   * Starts the id of a write that removes nothing, and that its client is told has succeeded only
   * once Kafka has its outcome, or the sink its unconditional value.
   */
  String WRITE_ID_PREFIX = ID_PREFIX + "w-";

  String id();

  /** The key is about to be written or deleted. */
  record Announced(String id, Key key, String server, long time, String source) implements Intent {}

  /** The call changed nothing after all. */
  record Withdrawn(String id, Key key, String server, long time, String source) implements Intent {}
}
