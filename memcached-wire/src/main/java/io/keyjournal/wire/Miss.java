package io.keyjournal.wire;

/** Why a fetch gave no item. */
public enum Miss {
  /** The server does not hold the key. */
  ABSENT,
  /** It holds no app's current value: a stale item, a client's placeholder or the guard's lease. */
  PLACEHOLDER,
  /** It may hold the key, which cannot be asked for: see {@link Outcome#UNADDRESSABLE}. */
  UNADDRESSABLE
}
