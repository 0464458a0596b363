package io.keyjournal.core.operation;

import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import java.net.http.HttpTimeoutException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** Puts a failure into words for the end of a one-line message. */
public final class Causes {
  private Causes() {}

  /** Our own message if there is one in the chain, else that of the deepest cause. */
  public static String describe(Throwable failure) {
    Throwable cause = failure;
    while (!(cause instanceof KeyJournalException) && cause.getCause() != null) {
      cause = cause.getCause();
    }
    String message = cause.getMessage();
    if (message == null || message.isBlank()) {
      return cause.getClass().getSimpleName();
    }
    return message.strip().replaceAll("\\s*\\R\\s*", " ") + unsaid(cause);
  }

  /** These exceptions give only a name as their message. */
  private static String unsaid(Throwable cause) {
    if (cause instanceof NoSuchFileException) {
      return ": no such file or directory";
    }
    if (cause instanceof AccessDeniedException) {
      return ": permission denied";
    }
    if (cause instanceof FileAlreadyExistsException) {
      return ": a file of that name is in the way";
    }
    if (cause instanceof NotDirectoryException) {
      return ": not a directory";
    }
    return cause instanceof UnknownHostException ? " (unknown host)" : "";
  }

  /** Whether a request failed by a timeout, of its headers or of its body. */
  public static boolean timedOut(@Nullable Throwable failure) {
    return failure != null
        && (failure instanceof HttpTimeoutException
            || failure instanceof SocketTimeoutException
            || failure instanceof TimeoutException
            || timedOut(failure.getCause()));
  }
}
