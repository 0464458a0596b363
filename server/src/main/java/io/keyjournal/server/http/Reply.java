package io.keyjournal.server.http;

import io.keyjournal.api.Json;
import java.util.Map;

/** An answer, ready to send. */
@SuppressWarnings("ArrayRecordComponent")
public record Reply(int status, String contentType, byte[] body, Map<String, String> headers) {
  static final String JSON = "application/json";

  public static Reply json(Object value) {
    return of(JSON, Json.bytes(value));
  }

  public static Reply of(String contentType, byte[] body) {
    return new Reply(200, contentType, body, Map.of());
  }

  /** Work that goes on, and can be watched at a path. */
  public static Reply accepted(String path, Object value) {
    return new Reply(202, JSON, Json.bytes(value), Map.of("Location", path));
  }
}
