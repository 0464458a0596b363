package io.keyjournal.recorder;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import io.keyjournal.api.GuardStatus;
import io.keyjournal.core.Glob;
import io.keyjournal.core.operation.BadInputException;
import io.keyjournal.core.operation.UnavailableException;
import io.keyjournal.core.thread.Threads;
import io.keyjournal.journal.Journal;
import io.keyjournal.journal.JournalConfig;
import io.keyjournal.journal.KafkaFailures;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Whether the sink follows this writer's journal and guards its keys. It is asked at the start, and
 * again at each use until that is known. Thread-safe.
 */
final class ServiceCheck {
  /** The sink would never learn of this writer's calls. */
  static final class WrongServiceException extends BadInputException {
    private static final long serialVersionUID = 1;

    WrongServiceException(String message) {
      super(message);
    }
  }

  private static final Duration KAFKA_PATIENCE = Duration.ofSeconds(10);

  private final GuardOptions options;
  private final JournalConfig journal;
  private final String sink;
  private final Supplier<CompletableFuture<GuardStatus>> askSink;
  private volatile CompletableFuture<@Nullable Void> latest =
      failedFuture(new UnavailableException("it has not been asked"));
  private volatile boolean kafkaIsSilent;

  ServiceCheck(
      GuardOptions options,
      JournalConfig journal,
      String sink,
      Supplier<CompletableFuture<GuardStatus>> askSink) {
    this.options = options;
    this.journal = journal.withTimeout(Collections.min(List.of(options.timeout(), KAFKA_PATIENCE)));
    this.sink = sink;
    this.askSink = askSink;
  }

  /** Fails with a {@link BadInputException} for a refusal, and otherwise if it cannot be known. */
  CompletableFuture<@Nullable Void> passed() {
    CompletableFuture<@Nullable Void> check = latest;
    return check.isCompletedExceptionally() ? renew() : check;
  }

  /** As {@link #passed}, for a read, which must not wait again and again for a silent Kafka. */
  CompletableFuture<@Nullable Void> passedQuickly() {
    CompletableFuture<@Nullable Void> check = passed();
    return kafkaIsSilent ? failedFuture(new UnavailableException("Kafka does not answer")) : check;
  }

  private synchronized CompletableFuture<@Nullable Void> renew() {
    if (latest.isCompletedExceptionally()) {
      latest = askSink.get().thenCompose(this::check);
    }
    return latest;
  }

  private CompletableFuture<@Nullable Void> check(GuardStatus status) {
    if (!journal.pool().name().equals(status.pool())) {
      throw new WrongServiceException(
          "%s serves the pool '%s', not '%s'".formatted(sink, status.pool(), journal.pool()));
    }
    options.patterns().forEach(ours -> checkGlob(ours, status.match(), status.exclude()));
    String theirs = status.kafkaCluster();
    if (theirs == null) {
      kafkaIsSilent = false;
      return completedFuture(null);
    }
    return Threads.call("guard-check", this::ownCluster)
        .whenComplete((ours, failure) -> kafkaIsSilent = failure != null)
        .thenAccept(
            ours -> {
              if (!Objects.equals(ours, theirs)) {
                throw new WrongServiceException(
                    "%s follows another Kafka than the one at %s: use one service's Kafka and URL"
                        .formatted(sink, journal.kafka()));
              }
            });
  }

  private void checkGlob(Glob ours, List<Glob> guarded, List<Glob> excluded) {
    if (guarded.stream().noneMatch(theirs -> theirs.covers(ours))) {
      throw new BadInputException(
          "%s guards %s, which does not cover %s".formatted(sink, guarded, ours));
    }
    if (excluded.stream().anyMatch(theirs -> theirs.covers(ours))) {
      throw new BadInputException(
          "%s excludes %s, which leaves nothing of %s".formatted(sink, excluded, ours));
    }
  }

  private String ownCluster() {
    try (Journal kafka = new Journal(journal)) {
      return KafkaFailures.await(journal, kafka.admin().describeCluster().clusterId());
    }
  }
}
