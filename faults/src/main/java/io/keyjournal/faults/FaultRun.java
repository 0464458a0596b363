package io.keyjournal.faults;

import io.keyjournal.api.ApiJson;
import io.keyjournal.api.Job;
import io.keyjournal.api.ReconcileRequest;
import io.keyjournal.core.thread.Threads;
import io.keyjournal.faults.audit.ConvergenceCheck;
import io.keyjournal.faults.audit.PrivacyCheck;
import io.keyjournal.faults.audit.SnapshotCheck;
import io.keyjournal.faults.audit.TopicCheck;
import io.keyjournal.faults.deployment.CacheServer;
import io.keyjournal.faults.deployment.Deployment;
import io.keyjournal.faults.deployment.JavaProcess;
import io.keyjournal.faults.deployment.Wait;
import io.keyjournal.faults.deployment.Workers;
import io.keyjournal.faults.load.DirectLoad;
import io.keyjournal.faults.load.IdleKeys;
import io.keyjournal.faults.load.Operator;
import io.keyjournal.faults.load.PoolApi;
import io.keyjournal.faults.model.Checker;
import io.keyjournal.faults.model.HistoryEntry.FaultKind;
import io.keyjournal.faults.model.HistoryLog;
import io.keyjournal.faults.model.KeyFamily;
import io.keyjournal.faults.model.Promise;
import io.keyjournal.faults.model.Promise.Violation;
import io.keyjournal.faults.model.RunHistory;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;

/** One run: start a deployment, load it, harm it, let it settle, and judge all that was seen. */
final class FaultRun {
  private final FaultPlan plan;
  private final Path directory;
  private final Deployment deployment;
  private final HistoryLog notes;
  private final PoolApi service;
  private final Operator operator;
  private final List<Violation> violations = new ArrayList<>();

  private FaultRun(FaultPlan plan, Path directory, Deployment deployment, HistoryLog notes) {
    this.plan = plan;
    this.directory = directory;
    this.deployment = deployment;
    this.notes = notes;
    service = new PoolApi(deployment.services());
    operator = new Operator(service);
  }

  /** Leaves the history, the logs and the product's files in the directory. */
  static Report run(FaultPlan plan, Path directory) throws IOException {
    // Open to all, so that only the product's own care can keep its files private.
    Files.setPosixFilePermissions(
        Files.createDirectories(directory.resolve("data")),
        PosixFilePermissions.fromString("rwxr-xr-x"));
    FaultRun run;
    List<Job> jobs;
    TopicCheck topics;
    try (Deployment deployment = new Deployment(directory, plan.nodesPerRole());
        HistoryLog notes = new HistoryLog(directory, "run")) {
      run = new FaultRun(plan, directory, deployment, notes);
      IdleKeys idle = new IdleKeys(deployment.steady(), run.service);
      try (Workers supervisor = deployment.start()) {
        run.underLoad(idle);
        jobs = run.settle();
        run.audit(idle);
      }
      topics = new TopicCheck(deployment.kafka(), notes);
    }
    return run.judge(jobs, topics);
  }

  private void underLoad(IdleKeys idle) {
    deployment.startApps(plan.seed());
    idle.awaitIndexed();
    FaultInjector injector = new FaultInjector(deployment, notes);
    try (DirectLoad load = new DirectLoad(deployment, service, idle, notes, plan.seed());
        Workers workers = new Workers()) {
      Wait.until(
          "a restore has put a value back, and the guard a lost and an evicted one",
          () -> provesRecovery(injector));
      operator.keepBusy(workers, new Random(plan.seed()));
      injector.injectAll(plan.faults());
    }
    deployment.stopApps();
  }

  /**
   * A product that put nothing back would keep every promise, so it must first show that it does.
   */
  private boolean provesRecovery(FaultInjector injector) {
    Threads.sleep(1000);
    operator.snapshot(false, 0);
    injector.injectAll(
        List.of(
            new FaultPlan.PlannedFault(FaultKind.FLOOD, KeyFamily.SERVERS.get(0), 500, 0),
            new FaultPlan.PlannedFault(FaultKind.KILL, KeyFamily.SERVERS.get(1), 0, 0)));
    operator.restore(null, 0);
    Checker.Verdict soFar = Checker.check(HistoryLog.readAll(directory));
    return soFar.restored() > 0
        && soFar.repairedEvictions() > 0
        && soFar.repaired() > soFar.repairedEvictions();
  }

  /** Waits for the nodes to recover and the jobs to end, and returns those. */
  private List<Job> settle() {
    deployment.awaitReady();
    Wait.until(
        "every job has ended",
        () -> service.jobs().stream().allMatch(job -> job.state().isFinished() && !job.waiting()));
    Wait.until(
        "a reconcile is done", () -> service.run(ReconcileRequest.ALL).state() == Job.State.DONE);
    List<Job> jobs = service.jobs();
    Operator.note(jobs, notes);
    return jobs;
  }

  private void audit(IdleKeys idle) throws IOException {
    KeyFamily.SERVERS.forEach(server -> deployment.cache(server).requireAlive());
    violations.addAll(new ConvergenceCheck(deployment, service).check(notes));
    violations.addAll(SnapshotCheck.check(deployment, notes));
    violations.addAll(idle.checkUnread());
    for (JavaProcess node : deployment.nodes()) {
      violations.addAll(PrivacyCheck.checkSockets(node));
    }
  }

  private Report judge(List<Job> jobs, TopicCheck topics) throws IOException {
    RunHistory history = HistoryLog.readAll(directory);
    Checker.Verdict verdict = Checker.check(history);
    violations.addAll(verdict.violations());
    violations.addAll(topics.check(history));
    violations.addAll(PrivacyCheck.checkFiles(deployment.data()));
    violations.addAll(PrivacyCheck.checkLogs(directory));
    Files.write(directory.resolve("jobs.txt"), jobs.stream().map(ApiJson::text).toList());
    Map<String, Long> outcomes = new TreeMap<>();
    jobs.forEach(job -> outcomes.merge(job.type() + " " + job.state(), 1L, Long::sum));
    long evictions =
        KeyFamily.SERVERS.stream().map(deployment::cache).mapToLong(CacheServer::evictions).sum();
    return new Report(history, verdict, outcomes, topics.dropped(), evictions, violations);
  }

  /**
   * What a run did and found.
   *
   * @param jobs how many of each type ended in each state
   * @param dropped events that overflowed an app's buffer
   */
  record Report(
      RunHistory history,
      Checker.Verdict verdict,
      Map<String, Long> jobs,
      long dropped,
      long evictions,
      List<Violation> violations) {
    private static final int MAX_SHOWN = 5;

    @Override
    public String toString() {
      StringBuilder text = new StringBuilder();
      text.append(
          """
          %d faults, %d writes, %d reads, %d events dropped and declared
          values put back: %d by restores, %d by the guard; %d more within the limits
          %d evictions, the floods' own keys included; %d guarded values repaired after one
          jobs: %s
          %d violations
        """
              .formatted(
                  history.faults().size(),
                  history.writes().size(),
                  history.reads().size(),
                  dropped,
                  verdict.restored(),
                  verdict.repaired(),
                  verdict.excused(),
                  evictions,
                  verdict.repairedEvictions(),
                  jobs,
                  violations.size()));
      for (Promise promise : Promise.values()) {
        violations.stream()
            .filter(violation -> violation.promise() == promise)
            .limit(MAX_SHOWN)
            .forEach(violation -> text.append("    ").append(violation).append('\n'));
      }
      return text.toString();
    }
  }
}
