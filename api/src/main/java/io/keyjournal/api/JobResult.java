package io.keyjournal.api;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import java.util.Optional;

/** What a job did. */
@JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "type")
@JsonSubTypes({
  @JsonSubTypes.Type(name = "purge", value = Purged.class),
  @JsonSubTypes.Type(name = "reconcile", value = Reconciled.class),
  @JsonSubTypes.Type(name = "snapshot", value = Taken.class),
  @JsonSubTypes.Type(name = "restore", value = Restored.class),
  @JsonSubTypes.Type(name = "verify", value = Verified.class)
})
public sealed interface JobResult permits Purged, Reconciled, Taken, Restored, Verified {
  /** Whether some of the work could not be done: exit status 3. */
  boolean partial();

  /** What makes this result a failure, in one line: exit status 1. */
  default Optional<String> failure() {
    return Optional.empty();
  }
}
