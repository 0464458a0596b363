package io.keyjournal.http;

import static java.util.Objects.requireNonNull;

import io.keyjournal.core.thread.Threads;
import java.util.EnumMap;
import java.util.Map;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.eclipse.jetty.util.thread.Scheduler;

/** The threads of each {@link RequestClass}. Only they run endpoints that may block. */
final class RequestWorkers implements AutoCloseable {
  private final Map<RequestClass, ThreadPoolExecutor> pools = new EnumMap<>(RequestClass.class);
  private final Scheduler timer;

  RequestWorkers(Scheduler timer) {
    this.timer = timer;
    for (RequestClass kind : RequestClass.values()) {
      ThreadPoolExecutor pool =
          new ThreadPoolExecutor(
              kind.queue == 0 ? 0 : kind.threads,
              kind.threads,
              1,
              TimeUnit.MINUTES,
              kind.queue == 0 ? new SynchronousQueue<>() : new LinkedBlockingQueue<>(kind.queue),
              Threads.daemons("http-" + kind));
      pool.allowCoreThreadTimeOut(true);
      pools.put(kind, pool);
    }
  }

  /** Runs the work, or else the refusal: at once if the queue is full, or when patience ends. */
  void run(RequestClass kind, Runnable work, Runnable refusal) {
    ThreadPoolExecutor pool = requireNonNull(pools.get(kind));
    Queued queued = new Queued(work);
    if (kind.queue > 0) {
      queued.expiry =
          timer.schedule(
              () -> {
                if (pool.remove(queued)) {
                  refusal.run();
                }
              },
              kind.patience);
    }
    try {
      pool.execute(queued);
    } catch (RejectedExecutionException full) {
      queued.expiry.cancel();
      refusal.run();
    }
  }

  /** Cancels its timer as it starts, since the timer keeps the request's body in memory. */
  private static final class Queued implements Runnable {
    private final Runnable work;
    private Scheduler.Task expiry = () -> false;

    Queued(Runnable work) {
      this.work = work;
    }

    @Override
    public void run() {
      expiry.cancel();
      work.run();
    }
  }

  @Override
  public void close() {
    pools.values().forEach(ThreadPoolExecutor::shutdownNow);
  }
}
