package io.keyjournal.vault;

import io.keyjournal.core.Pool;
import io.keyjournal.core.operation.UnavailableException;
import io.keyjournal.core.thread.Threads;
import io.keyjournal.database.Database;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;

/** Puts offers on disk. Requests that come during a commit share the next one. Thread-safe. */
final class OfferIntake {
  private static final Duration PATIENCE = Duration.ofSeconds(2);

  private record Request(List<Offer> offers, CompletableFuture<Boolean> stored) {}

  private final Database database;
  private final Pool pool;
  private final Clock clock;
  private final Queue<Request> waiting = new ConcurrentLinkedQueue<>();
  private final Lock committing = new ReentrantLock();

  OfferIntake(Database database, Pool pool, Clock clock) {
    this.database = database;
    this.pool = pool;
    this.clock = clock;
  }

  void store(List<Offer> offers) throws InterruptedException {
    Request request = new Request(offers, new CompletableFuture<>());
    waiting.add(request);
    try {
      if (!committing.tryLock(PATIENCE.toNanos(), TimeUnit.NANOSECONDS)) {
        throw new UnavailableException("the vault's database is slow");
      }
      try {
        if (!request.stored.isDone()) {
          commitWaiting();
        }
      } finally {
        committing.unlock();
      }
    } finally {
      waiting.remove(request);
    }
    Threads.result(request.stored);
  }

  private void commitWaiting() {
    List<Request> batch = new ArrayList<>();
    for (Request next = waiting.poll(); next != null; next = waiting.poll()) {
      batch.add(next);
    }
    List<Offer> offers = batch.stream().flatMap(request -> request.offers.stream()).toList();
    try {
      database.commitDurably(
          sql -> {
            new OfferRows(sql.within(PATIENCE), pool).add(offers, clock.millis());
            return true;
          });
      batch.forEach(request -> request.stored.complete(true));
    } catch (RuntimeException | Error e) {
      batch.forEach(request -> request.stored.completeExceptionally(e));
    }
  }
}
