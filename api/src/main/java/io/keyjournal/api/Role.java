package io.keyjournal.api;

import java.util.Locale;

/** What a node does. */
public enum Role {
  /** Keeps the key index, reconciles it, and purges. */
  INDEX,
  /** Takes and restores snapshots, and keeps the guard's vault. */
  SINK;

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
