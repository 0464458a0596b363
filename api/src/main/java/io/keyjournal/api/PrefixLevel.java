package io.keyjournal.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.keyjournal.core.Key;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One level of the prefix tree.
 *
 * @param countedAt a large branch may have been counted a while ago
 * @param total of everything under the prefix, at any depth
 * @param prefixes the first of the longer prefixes, in byte order
 * @param keys the first of the keys with no further delimiter
 * @param keyCount how many such keys there are
 */
public record PrefixLevel(
    Instant countedAt,
    Totals total,
    List<Prefix> prefixes,
    boolean morePrefixes,
    List<KeyEntry> keys,
    long keyCount) {
  /** The totals of the keys that share a prefix, which is in Base64 if it is not UTF-8. */
  public record Prefix(
      @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String prefix,
      @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String prefixBase64,
      long keys,
      long bytes,
      long lost,
      double journaledShare) {

    public Key toKey() {
      return new KeyName(prefix, prefixBase64).toKey();
    }
  }

  /**
   * Totals over some entries of the index.
   *
   * @param keys the live ones
   * @param bytes in their values, as far as sizes are known
   * @param journaledShare of the live ones, from 0 to 1, those whose value came through the journal
   */
  public record Totals(long keys, long bytes, long lost, double journaledShare) {}
}
