package io.keyjournal.api.client;

import static java.util.Objects.requireNonNull;

import io.keyjournal.core.operation.Causes;
import io.keyjournal.core.operation.UnavailableException;
import java.net.ConnectException;
import java.util.concurrent.TimeoutException;

/** A request got no whole answer, of any status. */
public final class NoAnswerException extends UnavailableException {
  private static final long serialVersionUID = 1;

  NoAnswerException(String url, Throwable cause) {
    super("the service at " + url + " does not answer: " + describe(cause), cause);
  }

  /** The JDK's newer client gives these two no message. */
  private static String describe(Throwable cause) {
    if (cause.getMessage() == null && cause instanceof ConnectException) {
      return "no connection";
    }
    return cause instanceof TimeoutException ? "request timed out" : Causes.describe(cause);
  }

  /** The cause in a few words, without the URL. */
  public String reason() {
    return describe(requireNonNull(getCause()));
  }

  /** Nothing listens there, so asking again costs no wait. */
  public boolean isRefused() {
    return getCause() instanceof ConnectException;
  }
}
