package io.keyjournal.recorder;

/** What came of a {@link Mutation}, in any protocol. */
public enum WriteOutcome {
  /** Stored, counted, touched or deleted. */
  APPLIED,
  /** It needed an item, and there was none. */
  NOT_FOUND,
  /** An item was in the way: any item for an add, and else one with another CAS. */
  EXISTS,
  /** The server blames the request, and changed nothing. */
  CLIENT_ERROR,
  /** The server blames itself, as for a value that is too large. */
  SERVER_ERROR,
  /** It was sent, and may yet land. If the reply does come, that is recorded too. */
  UNANSWERED,
  /** It found no connection, so it cannot land later. */
  NOT_SENT
}
