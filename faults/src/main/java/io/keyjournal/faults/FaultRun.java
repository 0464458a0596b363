package io.keyjournal.faults;

import io.keyjournal.api.ApiJson;
import io.keyjournal.api.Job;
import io.keyjournal.api.ReconcileRequest;
import io.keyjournal.faults.audit.Copies;
import io.keyjournal.faults.audit.Exposure;
import io.keyjournal.faults.audit.Snapshots;
import io.keyjournal.faults.audit.Topics;
import io.keyjournal.faults.load.Bystanders;
import io.keyjournal.faults.load.IdleKeys;
import io.keyjournal.faults.load.Operator;
import io.keyjournal.faults.load.Service;
import io.keyjournal.faults.model.Checker;
import io.keyjournal.faults.model.Family;
import io.keyjournal.faults.model.History;
import io.keyjournal.faults.model.Note.Harm;
import io.keyjournal.faults.model.Notebook;
import io.keyjournal.faults.model.Violation;
import io.keyjournal.faults.site.Cache;
import io.keyjournal.faults.site.Crew;
import io.keyjournal.faults.site.Node;
import io.keyjournal.faults.site.Site;
import io.keyjournal.faults.site.Wait;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;

/** One run: start a site, load it, harm it, let it settle, and judge all that was seen. */
final class FaultRun {
  private final Plan plan;
  private final Path directory;
  private final Site site;
  private final Notebook notes;
  private final Service service;
  private final Operator operator;
  private final List<Violation> violations = new ArrayList<>();

  private FaultRun(Plan plan, Path directory, Site site, Notebook notes) {
    this.plan = plan;
    this.directory = directory;
    this.site = site;
    this.notes = notes;
    service = new Service(site.services());
    operator = new Operator(service);
  }

  /** Leaves the history, the logs and the product's files in the directory. */
  static Report run(Plan plan, Path directory) throws IOException {
    // Open to all, so that only the product's own care can keep its files private.
    Files.setPosixFilePermissions(
        Files.createDirectories(directory.resolve("data")),
        PosixFilePermissions.fromString("rwxr-xr-x"));
    FaultRun run;
    List<Job> jobs;
    Topics topics;
    try (Site site = new Site(directory, plan.nodesPerRole());
        Notebook notes = new Notebook(directory, "run")) {
      run = new FaultRun(plan, directory, site, notes);
      IdleKeys idle = new IdleKeys(site.steady(), run.service);
      try (Crew supervisor = site.start()) {
        run.underLoad(idle);
        jobs = run.settle();
        run.audit(idle);
      }
      topics = new Topics(site.kafka(), notes);
    }
    return run.judge(jobs, topics);
  }

  private void underLoad(IdleKeys idle) {
    site.startApps(plan.seed());
    idle.awaitIndexed();
    Storm storm = new Storm(site, notes);
    try (Bystanders bystanders = new Bystanders(site, service, idle, notes, plan.seed());
        Crew crew = new Crew()) {
      Wait.until(
          "a restore has put a value back, and the guard a lost and an evicted one",
          () -> drill(storm));
      operator.keepBusy(crew, new Random(plan.seed()));
      storm.deal(plan.blows());
    }
    site.stopApps();
  }

  /**
   * A product that put nothing back would keep every promise, so it must first show that it does.
   */
  private boolean drill(Storm storm) {
    Wait.millis(1000);
    operator.snapshot(false, 0);
    storm.deal(
        List.of(
            new Plan.Blow(Harm.FLOOD, Family.SERVERS.get(0), 500, 0),
            new Plan.Blow(Harm.KILL, Family.SERVERS.get(1), 0, 0)));
    operator.restore(null, 0);
    Checker.Verdict soFar = Checker.check(history());
    return soFar.restored() > 0
        && soFar.repairedEvictions() > 0
        && soFar.repaired() > soFar.repairedEvictions();
  }

  /** Waits for the nodes to recover and the jobs to end, and returns those. */
  private List<Job> settle() {
    site.awaitReady();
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
    Family.SERVERS.forEach(server -> site.cache(server).requireAlive());
    violations.addAll(new Copies(site, service).check(notes));
    violations.addAll(Snapshots.check(site, notes));
    violations.addAll(idle.checkUnread());
    for (Node node : site.nodes()) {
      violations.addAll(Exposure.checkSockets(node));
    }
  }

  private Report judge(List<Job> jobs, Topics topics) throws IOException {
    History history = history();
    Checker.Verdict verdict = Checker.check(history);
    violations.addAll(verdict.violations());
    violations.addAll(topics.check(history));
    violations.addAll(Exposure.checkFiles(site.data()));
    violations.addAll(Exposure.checkLogs(directory));
    Files.write(directory.resolve("jobs.txt"), jobs.stream().map(ApiJson::text).toList());
    Map<String, Long> outcomes = new TreeMap<>();
    jobs.forEach(job -> outcomes.merge(job.type() + " " + job.state(), 1L, Long::sum));
    long evictions = Family.SERVERS.stream().map(site::cache).mapToLong(Cache::evictions).sum();
    return new Report(history, verdict, outcomes, topics.dropped(), evictions, violations);
  }

  private History history() {
    try {
      return new History(Notebook.readAll(directory));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
