package io.keyjournal.http;

import io.keyjournal.api.ApiJson;
import io.keyjournal.api.Problem;
import io.keyjournal.api.client.ApiResponse;
import io.keyjournal.core.operation.BadInputException;
import io.keyjournal.core.operation.CancelledException;
import io.keyjournal.core.operation.Causes;
import io.keyjournal.core.operation.KeyJournalException;
import io.keyjournal.core.operation.UnavailableException;
import org.eclipse.jetty.http.HttpStatus;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A failure with the status that it is answered with, as RFC 9457 has it. */
public final class ProblemException extends KeyJournalException {
  private static final long serialVersionUID = 1;
  private static final Logger LOG = LoggerFactory.getLogger(ProblemException.class);
  private static final int MAX_DETAIL = 1000;

  private final int status;
  private final @Nullable String parameter;

  public ProblemException(int status, String detail) {
    this(status, detail, null);
  }

  private ProblemException(int status, String detail, @Nullable String parameter) {
    super(detail);
    this.status = status;
    this.parameter = parameter;
  }

  static ProblemException ofParameter(String name, String why) {
    return new ProblemException(400, name + ": " + why, name);
  }

  /** Gives any failure its status. One that is not ours is logged, and not shown. */
  public static ProblemException of(Throwable failure) {
    if (failure instanceof ProblemException problem) {
      return problem;
    }
    if (!(failure instanceof KeyJournalException)) {
      LOG.error("a request failed", failure);
      return new ProblemException(500, "the service failed; its log has the cause");
    }
    boolean passing =
        failure instanceof UnavailableException || failure instanceof CancelledException;
    int status = failure instanceof BadInputException ? 400 : passing ? 503 : 500;
    return new ProblemException(status, Causes.describe(failure));
  }

  public ApiResponse response() {
    String detail = Causes.describe(this);
    String brief = detail.length() > MAX_DETAIL ? detail.substring(0, MAX_DETAIL) + "…" : detail;
    // The title of about:blank is the status phrase of RFC 9110, from which Jetty's differ twice.
    String title =
        switch (status) {
          case 413 -> "Content Too Large";
          case 500 -> "Internal Server Error";
          default -> HttpStatus.getMessage(status);
        };
    Problem problem = new Problem("about:blank", title, status, brief, parameter);
    return new ApiResponse(status, ApiResponse.PROBLEM, ApiJson.bytes(problem));
  }
}
