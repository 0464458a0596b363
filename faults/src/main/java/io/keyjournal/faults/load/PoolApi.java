package io.keyjournal.faults.load;

import io.keyjournal.api.GuardedValue;
import io.keyjournal.api.Job;
import io.keyjournal.api.Job.JobList;
import io.keyjournal.api.JobRequest;
import io.keyjournal.api.KeyEntry;
import io.keyjournal.api.Paged.KeyPage;
import io.keyjournal.api.Route;
import io.keyjournal.api.SnapshotList;
import io.keyjournal.api.client.ApiClient;
import io.keyjournal.api.client.ApiRequest;
import io.keyjournal.core.operation.KeyJournalException;
import io.keyjournal.faults.deployment.Wait;
import io.keyjournal.faults.model.HistoryEntry.Read;
import io.keyjournal.faults.model.HistoryEntry.Source;
import io.keyjournal.faults.model.Span;
import io.keyjournal.faults.model.Version;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;

/** The service, asked through each of its nodes in turn. Thread-safe. */
public final class PoolApi {
  private final List<ApiClient> nodes;
  private final AtomicInteger turn = new AtomicInteger();

  public PoolApi(List<ApiClient> nodes) {
    this.nodes = nodes;
  }

  private ApiClient next() {
    return nodes.get(turn.getAndIncrement() % nodes.size());
  }

  /** The live keys that match, in pages of the given size, each from another node. */
  public List<KeyEntry> keys(String glob, int pageSize) {
    ApiRequest listing = new ApiRequest(Route.KEYS).with("match", glob).with("limit", pageSize);
    List<KeyEntry> keys = new ArrayList<>();
    String cursor = null;
    do {
      KeyPage page = next().call(listing.with("cursor", cursor), KeyPage.class);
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
      value = next().call(new ApiRequest(Route.GUARDED).with("key", key), GuardedValue.class);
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
    return next().call(new ApiRequest(Route.SNAPSHOTS), SnapshotList.class).snapshots();
  }

  public List<Job> jobs() {
    return next().call(new ApiRequest(Route.JOBS).with("limit", 10_000), JobList.class).jobs();
  }

  /** Runs a job to its end, through any outage. */
  public Job run(JobRequest request) {
    ApiClient asked = next();
    AtomicReference<Job> job =
        new AtomicReference<>(
            asked.call(new ApiRequest(Route.SUBMIT_JOB).withJson(request), Job.class));
    ApiRequest poll =
        ApiRequest.ofJob(Route.JOB, Objects.requireNonNull(job.get()).id()).with("wait", 5);
    Wait.until(
        poll.path() + " ends",
        () -> job.updateAndGet(before -> asked.call(poll, Job.class)).state().isFinished());
    return Objects.requireNonNull(job.get());
  }
}
