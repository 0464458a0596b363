package io.keyjournal.faults.load;

import io.keyjournal.api.GuardedValue;
import io.keyjournal.api.Job;
import io.keyjournal.api.JobList;
import io.keyjournal.api.JobRequest;
import io.keyjournal.api.KeyEntry;
import io.keyjournal.api.KeyPage;
import io.keyjournal.api.SnapshotList;
import io.keyjournal.cli.client.ServiceClient;
import io.keyjournal.cli.client.Target;
import io.keyjournal.core.operation.KeyJournalException;
import io.keyjournal.faults.model.Note.Read;
import io.keyjournal.faults.model.Note.Source;
import io.keyjournal.faults.model.Span;
import io.keyjournal.faults.model.Version;
import io.keyjournal.faults.site.Wait;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;

/** The service, asked through each of its nodes in turn. Thread-safe. */
public final class Service {
  private final List<ServiceClient> nodes;
  private final AtomicInteger turn = new AtomicInteger();

  public Service(List<ServiceClient> nodes) {
    this.nodes = nodes;
  }

  private ServiceClient next() {
    return nodes.get(turn.getAndIncrement() % nodes.size());
  }

  /** The live keys that match, in pages of the given size, each from another node. */
  public List<KeyEntry> keys(String glob, int pageSize) {
    Target listing = new Target("/v1/keys", "").with("match", glob).with("limit", pageSize);
    List<KeyEntry> keys = new ArrayList<>();
    String cursor = null;
    do {
      KeyPage page = next().get(listing.with("cursor", cursor), KeyPage.class);
      keys.addAll(page.keys());
      cursor = page.next();
    } while (cursor != null);
    return keys;
  }

  /** What the vault serves for a key; empty for a miss, or in doubt. */
  public Optional<Read> guarded(String key) {
    long start = System.currentTimeMillis();
    GuardedValue value;
    try {
      value = next().get(new Target("/v1/guarded", "").with("key", key), GuardedValue.class);
    } catch (KeyJournalException none) {
      return Optional.empty();
    }
    Version version =
        Version.of(key, Base64.getDecoder().decode(value.valueBase64()), (int) value.flags());
    long end = System.currentTimeMillis();
    return Optional.of(
        new Read(Source.VAULT, key, start, end, version, Span.of(value.expiresAt())));
  }

  public List<SnapshotList.Snapshot> snapshots() {
    return next().get(new Target("/v1/snapshots", ""), SnapshotList.class).snapshots();
  }

  public List<Job> jobs() {
    return next().get(new Target("/v1/jobs", "").with("limit", 10_000), JobList.class).jobs();
  }

  /** Runs a job to its end, through any outage. */
  public Job run(JobRequest request) {
    ServiceClient asked = next();
    AtomicReference<Job> job =
        new AtomicReference<>(asked.post(new Target("/v1/jobs", ""), request, Job.class));
    Target poll = Target.job(Objects.requireNonNull(job.get()).id()).with("wait", 5);
    Wait.until(
        poll.path() + " ends",
        () -> job.updateAndGet(before -> asked.get(poll, Job.class)).state().isFinished());
    return Objects.requireNonNull(job.get());
  }
}
