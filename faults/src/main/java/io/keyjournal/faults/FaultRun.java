package io.keyjournal.faults;

import io.keyjournal.api.ApiJson;
import io.keyjournal.api.Job;
import io.keyjournal.api.ReconcileRequest;
import io.keyjournal.api.RestoreRequest;
import io.keyjournal.core.operation.Causes;
import io.keyjournal.faults.audit.ConvergenceCheck;
import io.keyjournal.faults.audit.PrivacyCheck;
import io.keyjournal.faults.audit.SnapshotCheck;
import io.keyjournal.faults.audit.TopicCheck;
import io.keyjournal.faults.deployment.CacheServer;
import io.keyjournal.faults.deployment.Deployment;
import io.keyjournal.faults.deployment.JavaProcess;
import io.keyjournal.faults.deployment.LoopDisk;
import io.keyjournal.faults.deployment.Wait;
import io.keyjournal.faults.deployment.Workers;
import io.keyjournal.faults.load.DirectLoad;
import io.keyjournal.faults.load.IdleKeys;
import io.keyjournal.faults.load.Operator;
import io.keyjournal.faults.load.PoolApi;
import io.keyjournal.faults.load.RecoveryProof;
import io.keyjournal.faults.model.Checker;
import io.keyjournal.faults.model.HistoryEntry.FaultKind;
import io.keyjournal.faults.model.HistoryLog;
import io.keyjournal.faults.model.KeyFamily;
import io.keyjournal.faults.model.Promise;
import io.keyjournal.faults.model.Promise.Violation;
import io.keyjournal.faults.model.RefillRule;
import io.keyjournal.faults.model.RunHistory;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;

/** One run: start a deployment, load it, harm it, let it settle, and judge all that was seen. */
final class FaultRun {
  private static final int FAULTS_PER_PROGRESS_LINE = 20;

  private static final int FAULTS_WORTH_AN_ARCHIVE = 150;
  private static final int WRITES_BEFORE_FAULTS = 300;

  private final FaultPlan plan;
  private final Path directory;
  private final Consumer<String> progress;
  private final List<Violation> violations = new CopyOnWriteArrayList<>();
  private final Map<String, Long> injected = new TreeMap<>();
  private final Deployment deployment;
  private final HistoryLog notes;
  private final FaultInjector injector;
  private final PoolApi service;
  private final Operator operator;
  private final long startedAt = System.nanoTime();
  private Duration underFaults = Duration.ZERO;

  private FaultRun(
      FaultPlan plan,
      Path directory,
      Optional<LoopDisk> disk,
      HistoryLog notes,
      Consumer<String> progress) {
    this.plan = plan;
    this.directory = directory;
    this.notes = notes;
    this.progress = progress;
    deployment = new Deployment(directory, plan.size(), notes, violations::add);
    injector = new FaultInjector(deployment, disk, notes, plan.seed());
    service = new PoolApi(deployment.services());
    operator = new Operator(service);
  }

  /** Leaves the history, the logs and the product's files in the directory. */
  static Report run(FaultPlan plan, Path directory, Consumer<String> progress) throws IOException {
    // Open to all, so that only the product's own care can keep its files private.
    Path data =
        Files.setPosixFilePermissions(
            Files.createDirectories(directory.resolve("data")),
            PosixFilePermissions.fromString("rwxr-xr-x"));
    try (LoopDisk disk =
            plan.cutsPower() ? new LoopDisk(directory.resolve("data.ext4"), data) : null;
        HistoryLog notes = new HistoryLog(directory, "run")) {
      return new FaultRun(plan, directory, Optional.ofNullable(disk), notes, progress).run();
    }
  }

  private Report run() throws IOException {
    List<Job> jobs;
    TopicCheck topics;
    try (deployment;
        Workers supervisor = new Workers()) {
      IdleKeys idle = new IdleKeys(deployment.steady(), service);
      deployment.start(supervisor);
      tell("the service is ready");
      if (plan.faults().size() >= FAULTS_WORTH_AN_ARCHIVE) {
        deployment.shareClasses();
      }
      goOnAfter("the faults", () -> underLoad(idle));
      deployment.stopApps();
      tell("settling");
      goOnAfter("the settling", this::settle);
      audit(idle);
      jobs = service.jobs();
      Files.write(directory.resolve("jobs.txt"), jobs.stream().map(ApiJson::text).toList());
      Operator.purges(jobs).forEach(notes::add);
      Operator.restores(jobs, deployment).forEach(notes::add);
      topics = new TopicCheck(deployment.kafka(), notes, directory.resolve("journal.txt"));
    }
    tell("judging");
    return judge(jobs, topics);
  }

  /** What was seen until a stage broke off is still worth judging. */
  private void goOnAfter(String stage, Runnable work) {
    try {
      work.run();
    } catch (RuntimeException e) {
      String reason = stage + " broke off: " + Causes.describe(e);
      tell(reason);
      e.printStackTrace(System.err);
      violations.add(Promise.THINGS_SETTLE.brokenBy(reason));
    }
  }

  private void tell(String news) {
    progress.accept(
        "%4d s  %s".formatted(Duration.ofNanos(System.nanoTime() - startedAt).toSeconds(), news));
  }

  private void underLoad(IdleKeys idle) {
    deployment.startApps(plan.seed());
    idle.awaitIndexed();
    Wait.until(
        "the apps are at work",
        () -> HistoryLog.readAll(directory).writes().size() >= WRITES_BEFORE_FAULTS);
    try (DirectLoad load =
            new DirectLoad(deployment, service, idle, notes, plan.seed(), violations::add);
        Workers workers = new Workers()) {
      RecoveryProof proof = new RecoveryProof(deployment, operator, notes);
      Wait.until(
          "a restore has put a value back, and the guard a lost and an evicted one",
          () -> proof.succeeds(this::floodAndKill));
      tell("values come back, so the faults begin");
      operator.keepBusy(workers, new Random(plan.seed()));
      long start = System.nanoTime();
      injector.injectAll(
          plan.faults(),
          fault -> {
            load.requireRunning();
            workers.requireRunning();
            count(fault);
          });
      underFaults = Duration.ofNanos(System.nanoTime() - start);
    }
  }

  private void count(FaultPlan.PlannedFault fault) {
    injected.merge(fault.label(), 1L, Long::sum);
    long count = sum(injected);
    if (count % FAULTS_PER_PROGRESS_LINE == 0 || fault.target().equals(FaultPlan.HOST)) {
      tell("fault %d of %d, %s".formatted(count, plan.faults().size(), fault.label()));
    }
  }

  private static long sum(Map<String, Long> counts) {
    return counts.values().stream().mapToLong(Long::longValue).sum();
  }

  private void floodAndKill() {
    injector.injectAll(
        List.of(
            new FaultPlan.PlannedFault(FaultKind.FLOOD, RecoveryProof.FLOODED, 500, 0),
            new FaultPlan.PlannedFault(FaultKind.KILL, RecoveryProof.KILLED, 0, 0)),
        fault -> {});
  }

  /** Waits for the nodes to recover, and for the refills and all other jobs to end. */
  private void settle() {
    deployment.awaitReady();
    violations.addAll(
        Wait.forNone(
            () ->
                RefillRule.missing(
                    injector.faults(), Operator.restores(service.jobs(), deployment))));
    Wait.until(
        "every job has ended",
        () -> service.jobs().stream().allMatch(job -> job.state().isFinished() && !job.waiting()));
    Wait.until(
        "a reconcile is done", () -> service.run(ReconcileRequest.ALL).state() == Job.State.DONE);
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
    Map<String, Long> outcomes = new TreeMap<>();
    jobs.forEach(job -> outcomes.merge(kindOf(job) + " " + job.state(), 1L, Long::sum));
    long evictions =
        KeyFamily.SERVERS.stream().map(deployment::cache).mapToLong(CacheServer::evictions).sum();
    Files.write(
        directory.resolve("violations.txt"), violations.stream().map(Violation::toString).toList());
    return new Report(
        injected, underFaults, history, verdict, outcomes, topics.dropped(), evictions, violations);
  }

  private static String kindOf(Job job) {
    if (job.request() instanceof RestoreRequest restore && restore.ignorePurge() != null) {
      return "undo";
    }
    return Operator.isRefill(job) ? "refill" : job.type().toString();
  }

  /**
   * What a run did and found.
   *
   * @param faults how many of each kind
   * @param took from the first of them until the last was mended
   * @param jobs how many of each type ended in each state
   * @param dropped events that overflowed an app's buffer
   */
  record Report(
      Map<String, Long> faults,
      Duration took,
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
          %d faults in %d s: %s
          %d writes, %d reads, %d calls failed over, %d events dropped and declared
          %d guarded values were read while they were owed
          values put back: %d by restores, %d by the guard; %d more within the limits
          %d evictions, the floods' own keys included; %d guarded values repaired after one
          jobs: %s
          %d violations
        """
              .formatted(
                  sum(faults),
                  took.toSeconds(),
                  faults,
                  history.writes().size(),
                  history.readCount(),
                  history.failovers(),
                  dropped,
                  verdict.sessionsOwed(),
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
