package io.keyjournal.wire;

import io.keyjournal.core.Server;
import io.keyjournal.core.Unreachable;
import io.keyjournal.core.operation.CancelledException;
import io.keyjournal.core.operation.Causes;
import io.keyjournal.core.operation.UnavailableException;
import io.keyjournal.core.thread.Threads;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletionService;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;

/**
 * The results of one task run on many servers at once, in the order of the servers.
 *
 * @param results from the servers that answered
 */
public record EachServer<T>(List<T> results, List<Unreachable> unreachable) {
  private static final int MAX_THREADS = 64;

  /**
   * Runs the task for every server. An {@link UnavailableException} makes its server unreachable;
   * any other failure interrupts the other tasks, and is thrown once they have ended.
   */
  public static <T> EachServer<T> run(List<Server> servers, Function<Server, T> task) {
    ExecutorService threads =
        Executors.newFixedThreadPool(
            Math.max(1, Math.min(servers.size(), MAX_THREADS)), Threads.daemons("server"));
    CompletionService<EachServer<T>> ended = new ExecutorCompletionService<>(threads);
    try {
      List<Future<EachServer<T>>> futures =
          servers.stream().map(server -> ended.submit(() -> runOne(server, task))).toList();
      for (int i = 0; i < futures.size(); i++) {
        ended.take().get();
      }
      return gather(futures);
    } catch (ExecutionException e) {
      if (e.getCause() instanceof Error error) {
        throw error;
      }
      throw e.getCause() instanceof RuntimeException cause ? cause : new IllegalStateException(e);
    } catch (InterruptedException e) {
      throw CancelledException.interrupted();
    } finally {
      stop(threads);
    }
  }

  private static <T> EachServer<T> runOne(Server server, Function<Server, T> task) {
    try {
      return new EachServer<>(List.of(task.apply(server)), List.of());
    } catch (UnavailableException down) {
      return new EachServer<>(List.of(), List.of(new Unreachable(server, Causes.describe(down))));
    }
  }

  private static <T> EachServer<T> gather(List<Future<EachServer<T>>> futures)
      throws InterruptedException, ExecutionException {
    List<T> results = new ArrayList<>();
    List<Unreachable> unreachable = new ArrayList<>();
    for (Future<EachServer<T>> future : futures) {
      results.addAll(future.get().results());
      unreachable.addAll(future.get().unreachable());
    }
    return new EachServer<>(List.copyOf(results), List.copyOf(unreachable));
  }

  /** The caller is about to close what the tasks use, so they must end first. */
  private static void stop(ExecutorService threads) {
    threads.shutdownNow();
    boolean interrupted = Thread.interrupted();
    try {
      threads.awaitTermination(1, TimeUnit.MINUTES);
    } catch (InterruptedException e) {
      interrupted = true;
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }
}
