package io.keyjournal.api;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;

/** The kinds of job. */
public enum JobType {
  PURGE,
  RECONCILE,
  SNAPSHOT,
  RESTORE,
  VERIFY;

  @JsonValue
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
