package io.keyjournal.api;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * The vault's copy of a guarded item.
 *
 * @param ttl as one would give it to memcached now
 */
public record GuardedValue(
    @Nullable String key,
    @Nullable String keyBase64,
    String valueBase64,
    long flags,
    int ttl,
    @Nullable Instant expiresAt)
    implements Keyed {
  /** Leaves out the key and the value. */
  @Override
  public String toString() {
    return "a guarded value";
  }
}
