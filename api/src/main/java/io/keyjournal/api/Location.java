package io.keyjournal.api;

import io.keyjournal.core.Server;
import io.keyjournal.core.Unreachable;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Where a key really is. A failover can leave it on several servers. */
public record Location(List<Copy> found, List<Unreachable> unreachable, boolean partial) {
  /**
   * One server's item.
   *
   * @param ttl seconds left; -1 for never
   */
  public record Copy(Server server, long ttl, @Nullable Instant expiresAt, int size, long flags) {}
}
