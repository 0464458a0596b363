package io.keyjournal.api;

import io.keyjournal.core.Glob;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the sink guards.
 *
 * @param keys null while the vault cannot be counted
 */
public record GuardStatus(String pool, List<Glob> match, List<Glob> exclude, @Nullable Keys keys) {
  /**
   * The matching keys.
   *
   * @param inVault those whose value is copied
   * @param pending those that are journaled and not copied yet
   * @param unprotected those that only crawls have seen
   */
  public record Keys(long inVault, long pending, long unprotected) {}
}
