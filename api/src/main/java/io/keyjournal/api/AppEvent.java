package io.keyjournal.api;

import com.fasterxml.jackson.annotation.JsonProperty;
import org.jspecify.annotations.Nullable;

/**
 * What an app without the library did to a key.
 *
 * @param server as the app spells it; may be left out if the pool has only one
 * @param ttl as it was given to memcached
 */
public record AppEvent(
    @Nullable Op op,
    @Nullable String key,
    @Nullable String keyBase64,
    @Nullable String server,
    @Nullable Integer ttl,
    @Nullable Integer size,
    @Nullable String source)
    implements Keyed {

  /** The kinds of event. */
  public enum Op {
    @JsonProperty("set")
    SET,
    @JsonProperty("update")
    UPDATE,
    @JsonProperty("touch")
    TOUCH,
    @JsonProperty("delete")
    DELETE
  }

  /** How many of a request's items were taken: for events, how many Kafka has acknowledged. */
  public record Accepted(int accepted) {}
}
