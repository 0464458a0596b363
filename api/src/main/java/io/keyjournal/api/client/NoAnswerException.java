package io.keyjournal.api.client;

import static java.util.Objects.requireNonNull;

import io.keyjournal.core.operation.Causes;
import io.keyjournal.core.operation.UnavailableException;
import java.net.ConnectException;
import java.net.SocketTimeoutException;
import java.net.http.HttpTimeoutException;
import java.util.concurrent.TimeoutException;

/** A request got no whole answer, of any status. */
public final class NoAnswerException extends UnavailableException {
  private static final long serialVersionUID = 1;

  private final boolean refused;
  private final boolean timedOut;

  NoAnswerException(String url, Throwable cause) {
    super("the service at " + url + " does not answer: " + describe(cause), cause);
    refused = cause instanceof ConnectException;
    timedOut =
        cause instanceof SocketTimeoutException
            || cause instanceof HttpTimeoutException
            || cause instanceof TimeoutException;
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
    return refused;
  }

  /** The timeout passed, before the headers or in the body. */
  public boolean isTimedOut() {
    return timedOut;
  }
}
