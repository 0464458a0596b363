package io.keyjournal.server;

import io.keyjournal.api.Role;
import io.keyjournal.config.Config;
import io.keyjournal.core.operation.KeyJournalException;
import io.keyjournal.journal.Journal;
import io.keyjournal.server.cluster.Loop;
import io.keyjournal.server.cluster.Membership;
import io.keyjournal.server.cluster.PeerClient;
import io.keyjournal.server.http.Router;
import io.keyjournal.server.jobs.JobBoard;
import io.keyjournal.server.jobs.JobRunner;
import io.keyjournal.server.jobs.Worker;
import io.keyjournal.server.metrics.Metrics;
import io.keyjournal.server.schedule.Schedule;
import io.keyjournal.server.schedule.Scheduler;
import java.net.URI;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;

/** What the roles of one process share. */
record Node(
    Config config,
    URI url,
    Journal journal,
    JobBoard board,
    PeerClient client,
    Router router,
    Metrics metrics,
    Probes probes,
    Parts parts,
    Consumer<KeyJournalException> fatal) {
  private static final Duration SCHEDULE_TICK = Duration.ofMillis(250);

  /** The same node for one role, whose parts then close together, before any opened earlier. */
  Node forRole() {
    return new Node(
        config,
        url,
        journal,
        board,
        client,
        router,
        metrics,
        probes,
        parts.add(new Parts()),
        fatal);
  }

  /** Joins a role's group, runs its jobs when picked, and asks for its scheduled ones. */
  void work(Role role, Worker worker, List<Schedule> schedules) {
    Membership member =
        parts.add(new Membership(journal.config(), board.topic(), role, url, fatal));
    probes.require(member::hasJoined, "the node is joining the " + role + " nodes");
    parts.add(new JobRunner(board, role, member::isPicked, worker, url, config.keepJobsFor()));
    Scheduler scheduler = new Scheduler(board, schedules, Clock.systemUTC());
    parts.add(new Loop(role + "-schedules", SCHEDULE_TICK, scheduler::submitDue));
  }
}
