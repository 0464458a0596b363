package io.keyjournal.journal;

import io.keyjournal.core.operation.CancelledException;
import io.keyjournal.core.operation.Causes;
import io.keyjournal.core.operation.KeyJournalException;
import io.keyjournal.core.operation.UnavailableException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.TimeoutException;

/** Turns the failures of Kafka's clients into one line that names the broker and the cause. */
public final class KafkaFailures {
  private KafkaFailures() {}

  public static KeyJournalException explain(JournalConfig config, Throwable failure) {
    if (failure instanceof KeyJournalException explained) {
      return explained;
    }
    if (failure instanceof InterruptException) {
      return new CancelledException();
    }
    String cause =
        failure instanceof TimeoutException ? " does not answer" : ": " + Causes.describe(failure);
    return new UnavailableException("Kafka at " + config.kafka() + cause, failure);
  }

  /** Waits for a request. If it fails, the cause of what is thrown is Kafka's own exception. */
  public static <T> T await(JournalConfig config, Future<T> request) {
    try {
      return request.get();
    } catch (ExecutionException e) {
      throw explain(config, e.getCause() == null ? e : e.getCause());
    } catch (InterruptedException e) {
      throw CancelledException.interrupted();
    }
  }
}
