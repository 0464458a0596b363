package io.keyjournal.server.http;

import io.javalin.http.HttpStatus;
import io.keyjournal.api.ApiJson;
import io.keyjournal.api.Problem;
import io.keyjournal.api.client.ApiResponse;
import io.keyjournal.core.operation.BadInputException;
import io.keyjournal.core.operation.CancelledException;
import io.keyjournal.core.operation.Causes;
import io.keyjournal.core.operation.KeyJournalException;
import io.keyjournal.core.operation.UnavailableException;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Turns every failure into an RFC 9457 answer. */
public final class Problems {

  private static final Logger LOG = LoggerFactory.getLogger(Problems.class);
  private static final int MAX_DETAIL = 1000;

  private Problems() {}

  public static ApiResponse of(Exception failure) {
    String detail = Causes.describe(failure);
    if (failure instanceof Refusal refusal) {
      return reply(refusal.status(), detail, refusal.parameter());
    }
    if (failure instanceof BadInputException) {
      return of(400, detail);
    }
    if (failure instanceof UnavailableException || failure instanceof CancelledException) {
      return of(503, detail);
    }
    if (failure instanceof KeyJournalException) {
      return of(500, detail);
    }
    LOG.error("a request failed", failure);
    return of(500, "the service failed; its log has the cause");
  }

  static ApiResponse of(int status, String detail) {
    return reply(status, detail, null);
  }

  private static ApiResponse reply(int status, String detail, @Nullable String parameter) {
    String brief = detail.length() > MAX_DETAIL ? detail.substring(0, MAX_DETAIL) + "…" : detail;
    // The title of about:blank is the status phrase of RFC 9110, which Javalin shortens for 500.
    String title =
        status == 500 ? "Internal Server Error" : HttpStatus.forStatus(status).getMessage();
    Problem problem = new Problem("about:blank", title, status, brief, parameter);
    return new ApiResponse(status, ApiResponse.PROBLEM, ApiJson.bytes(problem), headers(status));
  }

  public static Map<String, String> headers(int status) {
    return switch (status) {
      case 401 -> Map.of("WWW-Authenticate", "Bearer");
      case 503 -> Map.of("Retry-After", "1");
      default -> Map.of();
    };
  }
}
