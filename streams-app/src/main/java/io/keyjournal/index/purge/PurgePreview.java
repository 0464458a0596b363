package io.keyjournal.index.purge;

import io.keyjournal.core.Key;
import io.keyjournal.core.Server;
import io.keyjournal.core.Unreachable;
import java.util.List;

/**
 * What a purge would delete now.
 *
 * @param count items: a key counts once for each server that holds it
 * @param prefixes the largest groups by first delimiter, largest first
 * @param sample the first keys in byte order
 * @param guarded the matches that need force, counting lost ones, which the vault still serves
 * @param unreachable these servers, like the uncrawlable ones, are counted from the index
 */
public record PurgePreview(
    long count,
    List<PrefixCount> prefixes,
    List<Key> sample,
    long guarded,
    List<Unreachable> unreachable,
    List<Server> uncrawlable) {

  /** The matches under one prefix. */
  public record PrefixCount(Key prefix, long count) {}

  /** The matches under none of {@link #prefixes}. */
  public long others() {
    return count - prefixes.stream().mapToLong(PrefixCount::count).sum();
  }

  public boolean partial() {
    return !unreachable.isEmpty() || !uncrawlable.isEmpty();
  }
}
