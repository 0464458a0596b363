package io.keyjournal.core;

import java.net.http.HttpResponse.BodyHandler;
import java.net.http.HttpResponse.BodySubscriber;
import java.net.http.HttpResponse.BodySubscribers;
import java.net.http.HttpTimeoutException;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** The timeout of a JDK HTTP request ends with the headers. This gives the body one too. */
public final class HttpTimeouts {
  private HttpTimeouts() {}

  /** Reads the body of a request that is sent now, unless the limit passes first. */
  @SuppressWarnings("FutureReturnValueIgnored") // It is the body's own future.
  public static BodyHandler<byte[]> bodyWithin(Duration limit) {
    long deadline = System.nanoTime() + limit.toNanos();
    return headers -> {
      BodySubscriber<byte[]> body = BodySubscribers.ofByteArray();
      body.getBody()
          .toCompletableFuture()
          .orTimeout(deadline - System.nanoTime(), TimeUnit.NANOSECONDS);
      return body;
    };
  }

  /** Whether a request failed by either timeout. */
  public static boolean timedOut(@Nullable Throwable failure) {
    return failure != null
        && (failure instanceof HttpTimeoutException
            || failure instanceof TimeoutException
            || timedOut(failure.getCause()));
  }
}
