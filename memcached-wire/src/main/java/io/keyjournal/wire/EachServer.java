package io.keyjournal.wire;

import io.keyjournal.schemas.Server;
import io.keyjournal.schemas.operation.CancelledException;
import io.keyjournal.schemas.operation.UnavailableException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Function;

/**
 * The results of one task run on many servers at once, in the order of the servers.
 *
 * @param results from the servers that answered
 */
public record EachServer<T>(List<T> results, List<Unreachable> unreachable) {
  private static final int MAX_THREADS = 64;

  /** A server that did not answer, and one line that says why. */
  public record Unreachable(Server server, String reason) {}

  /**
   * Runs the task for every server. An {@link UnavailableException} makes its server unreachable;
   * any other failure is thrown, after the other tasks have been interrupted.
   */
  public static <T> EachServer<T> run(List<Server> servers, Function<Server, T> task) {
    ExecutorService threads =
        Executors.newFixedThreadPool(Math.max(1, Math.min(servers.size(), MAX_THREADS)));
    try {
      List<Future<T>> futures =
          servers.stream().map(server -> threads.submit(() -> task.apply(server))).toList();
      return gather(servers, futures);
    } catch (InterruptedException e) {
      throw CancelledException.interrupted();
    } finally {
      threads.shutdownNow();
    }
  }

  private static <T> EachServer<T> gather(List<Server> servers, List<Future<T>> futures)
      throws InterruptedException {
    List<T> results = new ArrayList<>();
    List<Unreachable> unreachable = new ArrayList<>();
    for (int i = 0; i < servers.size(); i++) {
      try {
        results.add(futures.get(i).get());
      } catch (ExecutionException e) {
        if (!(e.getCause() instanceof UnavailableException down)) {
          throw e.getCause() instanceof RuntimeException cause
              ? cause
              : new IllegalStateException(e.getCause());
        }
        unreachable.add(new Unreachable(servers.get(i), String.valueOf(down.getMessage())));
      }
    }
    return new EachServer<>(List.copyOf(results), List.copyOf(unreachable));
  }
}
