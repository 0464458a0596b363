package io.keyjournal.server.jobs;

import io.keyjournal.api.JobType;
import io.keyjournal.api.Role;
import io.keyjournal.core.thread.Threads;
import io.keyjournal.server.cluster.Loop;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;

/** Runs a role's jobs for as long as this node is the one picked. */
public final class JobRunner implements AutoCloseable {
  private static final Duration TICK = Duration.ofMillis(100);
  private static final Duration REPORT_EVERY = Duration.ofMillis(400);
  private static final Duration RETRY_AFTER = Duration.ofSeconds(2);

  private record Running(Attempt attempt, Thread thread) {}

  private final JobBoard board;
  private final Role role;
  private final BooleanSupplier picked;
  private final Worker worker;
  private final String node;
  private final Map<String, Running> running = new ConcurrentHashMap<>();
  private final Map<String, Instant> notBefore = new ConcurrentHashMap<>();
  private final Loop dispatcher;
  private final Loop reporter;
  private final Loop sweeper;
  private volatile boolean leading;

  public JobRunner(
      JobBoard board,
      Role role,
      BooleanSupplier picked,
      Worker worker,
      URI node,
      Duration keepFor) {
    this.board = board;
    this.role = role;
    this.picked = picked;
    this.worker = worker;
    this.node = node.toString();
    dispatcher = new Loop(role + "-jobs", TICK, this::dispatch);
    reporter = new Loop(role + "-progress", REPORT_EVERY, this::report);
    sweeper = new Loop(role + "-old-jobs", RETRY_AFTER, () -> dropOld(keepFor));
    board.onChange(dispatcher::wake);
  }

  private void dispatch() {
    if (!picked.getAsBoolean()) {
      leading = false;
      running.values().forEach(run -> run.attempt.abandon());
      return;
    }
    if (!leading) {
      board.catchUp();
      leading = true;
    }
    notBefore.values().removeIf(Instant.now()::isAfter);
    for (Notes job : board.open()) {
      if (Lanes.role(job.type()) == role) {
        consider(job);
      }
    }
  }

  private void consider(Notes job) {
    Running run = running.get(job.id());
    boolean cancelled = job.cancelled() != null;
    if (run != null) {
      if (cancelled) {
        run.attempt.cancel();
      }
    } else if (!notBefore.containsKey(job.id()) && (cancelled || hasRoom(job.type()))) {
      start(job);
    }
  }

  private boolean hasRoom(JobType type) {
    return running.values().stream().filter(run -> run.attempt.type() == type).count()
        < Lanes.width(type);
  }

  private void start(Notes job) {
    Attempt attempt = new Attempt(board, worker, job, node);
    Runnable work =
        () -> {
          try {
            attempt.run();
          } finally {
            notBefore.put(job.id(), Instant.now().plus(RETRY_AFTER));
            running.remove(job.id());
            dispatcher.wake();
          }
        };
    running.computeIfAbsent(job.id(), id -> new Running(attempt, Threads.start(id, work)));
  }

  private void report() {
    running.values().forEach(run -> run.attempt.report());
  }

  private void dropOld(Duration keepFor) {
    if (leading) {
      OldJobs.among(board.all(), board.now().minus(keepFor)).stream()
          .filter(job -> Lanes.role(job.type()) == role)
          .forEach(job -> board.drop(job.id()));
      board.remains().forEach(board::drop);
    }
  }

  @Override
  public void close() {
    dispatcher.close();
    running.values().forEach(run -> run.attempt.abandon());
    reporter.close();
    sweeper.close();
    running.values().forEach(run -> Threads.await(run.thread, Duration.ofSeconds(10)));
  }
}
