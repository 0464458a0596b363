package io.keyjournal.server.schedule;

import io.keyjournal.config.Config;
import io.keyjournal.core.Run;
import io.keyjournal.core.Server;
import io.keyjournal.server.jobs.JobRegistry;
import io.keyjournal.wire.ServerPool;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Asks for a restore of each server that it sees restart. For one thread. */
public final class RestartRefill {

  private final JobRegistry registry;
  private final Config config;
  private final Map<Server, Run> runs = new HashMap<>();

  public RestartRefill(JobRegistry registry, Config config) {
    this.registry = registry;
    this.config = config;
  }

  public void look() {
    try (ServerPool pool = new ServerPool(config.servers(), config.memcached())) {
      pool.askEach(connection -> connection.opened().run()).forEach(this::compare);
    }
  }

  private void compare(Server server, Run now) {
    Run before = runs.get(server);
    // While an earlier refill runs, the restart stays news, and is taken up after it.
    if (before == null || before.equals(now) || refill(server, now)) {
      runs.put(server, now);
    }
  }

  /** Every sink sees the same run, and so asks for the same job. */
  private boolean refill(Server server, Run run) {
    return registry.submitOnce(
        "refill-%08x-%d-%d".formatted(server.name().hashCode(), run.pid(), run.startedAt()),
        Schedule.restore(config.schedules(), List.of(server), Map.of()),
        "the restart of " + server,
        Instant.now().truncatedTo(ChronoUnit.MILLIS));
  }
}
