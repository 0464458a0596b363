package io.keyjournal.api.client;

import io.keyjournal.api.ApiJson;
import io.keyjournal.api.Problem;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * An answer, as a node sends it and as a client receives it.
 *
 * @param location where accepted work can be watched; a client does not read it
 */
@SuppressWarnings("ArrayRecordComponent")
public record ApiResponse(int status, String contentType, byte[] body, @Nullable String location) {
  public static final String JSON = "application/json";
  public static final String PROBLEM = "application/problem+json";

  public ApiResponse(int status, String contentType, byte[] body) {
    this(status, contentType, body, null);
  }

  public static ApiResponse json(Object value) {
    return of(JSON, ApiJson.bytes(value));
  }

  public static ApiResponse of(String contentType, byte[] body) {
    return new ApiResponse(200, contentType, body);
  }

  /** Work that goes on, and can be watched at a path. */
  public static ApiResponse accepted(String path, Object value) {
    return new ApiResponse(202, JSON, ApiJson.bytes(value), path);
  }

  public boolean isSuccess() {
    return status / 100 == 2;
  }

  /** Reads the body, whatever the status. */
  public <T> T read(Class<T> type) {
    return ApiJson.read(body, type);
  }

  /** The cause of a failure in one line, if it was a node that answered and not some proxy. */
  public Optional<String> problem() {
    return contentType.startsWith(PROBLEM)
        ? Optional.of(read(Problem.class).detail())
        : Optional.empty();
  }
}
