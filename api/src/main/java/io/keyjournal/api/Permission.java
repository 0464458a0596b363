package io.keyjournal.api;

import java.util.Locale;

/** What a route asks of its caller. An admin's token grants everything. */
public enum Permission {
  /** Not even a token. */
  NONE,
  /** A token of any role. */
  ANY,
  READ,
  APP,
  ADMIN;

  public boolean grants(Permission needed) {
    return this == ADMIN || this == needed || needed == ANY || needed == NONE;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
