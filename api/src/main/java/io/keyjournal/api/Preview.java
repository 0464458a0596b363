package io.keyjournal.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.keyjournal.core.Key;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a purge would delete now.
 *
 * @param count a key counts once for each server that holds it
 * @param prefixes the largest groups, largest first
 * @param others the matches under none of those
 * @param guarded the matches that need {@code force}
 * @param unreachable these servers, like the uncrawlable ones, are counted from the index
 */
public record Preview(
    long count,
    List<Matches> prefixes,
    long others,
    List<KeyName> sample,
    long guarded,
    List<UnreachableServer> unreachable,
    List<String> uncrawlable,
    boolean partial) {

  /** The matches under one prefix, which is in Base64 if it is not UTF-8. */
  public record Matches(
      @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String prefix,
      @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String prefixBase64,
      long count) {

    public Key toKey() {
      return new KeyName(prefix, prefixBase64).toKey();
    }
  }
}
