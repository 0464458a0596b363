package io.keyjournal.config;

import io.keyjournal.core.KeyFilter;
import java.util.Optional;

/**
 * Which keys the sink guards.
 *
 * @param vault a JDBC URL; if empty, SQLite in the data directory
 */
public record GuardSettings(KeyFilter keys, Optional<Secret> vault) {
  static GuardSettings read(Values values) {
    return new GuardSettings(
        new KeyFilter(values.globs(Setting.GUARD_MATCH), values.globs(Setting.GUARD_EXCLUDE)),
        values.secret(Setting.GUARD_VAULT));
  }

  public boolean isOn() {
    return !keys.match().isEmpty();
  }
}
