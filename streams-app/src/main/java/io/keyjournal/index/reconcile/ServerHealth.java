package io.keyjournal.index.reconcile;

import io.keyjournal.core.Server;
import io.keyjournal.wire.ServerStats;
import io.keyjournal.wire.SlabMemory;
import java.util.Optional;

/**
 * A server as this node last found it, half a second ago at most.
 *
 * @param problem why it is unreachable; then it has no stats and no memory
 * @param readsPerSecond over the last ten seconds or so
 * @param watched whether this node is the one that hears of its evictions, and does now
 */
public record ServerHealth(
    Server server,
    Optional<String> problem,
    Optional<ServerStats> stats,
    Optional<SlabMemory> memory,
    double readsPerSecond,
    boolean watched) {

  static ServerHealth unreachable(Server server, String problem) {
    return new ServerHealth(
        server, Optional.of(problem), Optional.empty(), Optional.empty(), 0, false);
  }

  public boolean reachable() {
    return problem.isEmpty();
  }
}
