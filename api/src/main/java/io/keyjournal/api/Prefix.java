package io.keyjournal.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.keyjournal.core.Key;
import org.jspecify.annotations.Nullable;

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
