package io.keyjournal.sink.snapshot;

import io.keyjournal.api.SnapshotRequest;
import io.keyjournal.api.SnapshotResult;
import io.keyjournal.core.Key;
import io.keyjournal.core.KeyFilter;
import io.keyjournal.core.Server;
import io.keyjournal.core.SnapshotId;
import io.keyjournal.core.operation.BadInputException;
import io.keyjournal.core.operation.Causes;
import io.keyjournal.core.operation.Progress;
import io.keyjournal.core.thread.Parallel;
import io.keyjournal.journal.Fence;
import io.keyjournal.journal.Journal;
import io.keyjournal.schemas.Notice;
import io.keyjournal.sink.site.Site;
import io.keyjournal.sink.snapshot.Selector.Everything;
import io.keyjournal.sink.snapshot.Selector.JournaledChanges;
import io.keyjournal.sink.store.DamagedSnapshotException;
import io.keyjournal.sink.store.Listing;
import io.keyjournal.sink.store.Manifest;
import io.keyjournal.sink.store.SnapshotStore;
import io.keyjournal.sink.store.SnapshotWriter;
import io.keyjournal.wire.RateLimit;
import io.keyjournal.wire.ServerPool;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** Takes snapshots of one pool into one store. Thread-safe. */
public final class Snapshotter {
  private final Site site;
  private final SnapshotStore store;
  private final Optional<KeyLister> index;

  /** The index, if there is one, lists the keys of servers that forbid crawls. */
  public Snapshotter(Site site, SnapshotStore store, Optional<KeyLister> index) {
    this.site = site;
    this.store = store;
    this.index = index;
  }

  /**
   * Fails if no server answers. If only some do, the snapshot is partial.
   *
   * @param name the caller's own, such as a time slot; if that snapshot exists, it is the result
   */
  public SnapshotResult run(
      SnapshotRequest request, List<Server> pool, Optional<SnapshotId> name, Progress progress) {
    List<Server> servers = pool.stream().distinct().toList();
    if (servers.isEmpty()) {
      throw new BadInputException("a snapshot needs at least one server");
    }
    store.clearRemains();
    Listing listing = store.list();
    SnapshotId id = name.orElseGet(() -> SnapshotId.unique(site.clock().instant()));
    Optional<Manifest> existing = listing.find(id);
    if (existing.isPresent()) {
      return alreadyTaken(existing.get());
    }
    Listing earlier = listing.of(site.pool());
    try {
      return take(id, request, servers, earlier, progress);
    } catch (DamagedSnapshotException | SnapshotPlan.UnfitParentException e) {
      if (!request.incremental()) {
        throw e;
      }
      // A damaged parent must not stop every backup after it.
      return take(id, request.asFull(), servers, earlier, progress)
          .withNote(whyFull(Causes.describe(e)));
    }
  }

  private SnapshotResult take(
      SnapshotId id,
      SnapshotRequest request,
      List<Server> servers,
      Listing earlier,
      Progress progress) {
    RateLimit rate = RateLimit.perSecond(request.rate());
    Instant startedAt = now(earlier);
    // The fence comes before every read, so that whatever the reads miss lies after it.
    Optional<Fence> fence = site.journal().isPresent() ? Optional.of(fence()) : Optional.empty();
    ServerPool survey = ServerPool.probe(servers, site.connections());
    List<String> notes = new ArrayList<>();
    Everything everything = new Everything(site, survey, request.filter(), index);
    try (SnapshotPlan plan = new SnapshotPlan(site, store, earlier, survey, everything);
        SnapshotWriter draft = store.begin(id)) {
      if (request.incremental()) {
        plan.makeIncrement(request.filter(), servers, fence, progress)
            .ifPresent(why -> notes.add(whyFull(why)));
      }
      SnapshotRun capture = new SnapshotRun(survey, new ColdRule(earlier, request.filter()), rate);
      progress.phase("reading items", plan.steps());
      Consumer<Progress> reading = lane -> capture.run(draft, plan.selector(), lane);
      Consumer<Progress> checking = its -> plan.checkJournal(request.filter(), its);
      Parallel.forEach(List.of(reading, checking), progress, Consumer::accept);
      Manifest manifest =
          new Manifest(
              id,
              site.pool(),
              startedAt,
              site.clock().instant().truncatedTo(ChronoUnit.MILLIS),
              request.filter(),
              fence,
              plan.parent(),
              plan.selector() instanceof JournaledChanges,
              capture.parts(),
              survey.unreachable());
      if (!commit(draft, manifest, progress)) {
        return alreadyTaken(store.list().get(id));
      }
      notes.addAll(capture.notes());
      return result(manifest, capture.vanished(), notes);
    }
  }

  /** Snapshots are ordered by their start, which a clock that was set back must not upset. */
  private Instant now(Listing earlier) {
    Instant now = site.clock().instant().truncatedTo(ChronoUnit.MILLIS);
    return earlier.newestFirst().stream()
        .findFirst()
        .map(latest -> latest.startedAt().plusMillis(1))
        .filter(now::isBefore)
        .orElse(now);
  }

  private Fence fence() {
    Journal journal = site.journal().orElseThrow();
    journal.ensureTopic();
    Fence fence = journal.end();
    if (!site.guarded().match().isEmpty()) {
      journal
          .publisher()
          .publish(new Notice.Guarded(site.guarded(), site.clock().millis(), "snapshot"));
    }
    return fence;
  }

  private boolean commit(SnapshotWriter draft, Manifest manifest, Progress progress) {
    progress.stopIfCancelled();
    if (manifest.parent().isPresent()) {
      // Throws if someone has removed a parent meanwhile.
      store.list().chain(manifest);
    }
    return draft.commit(manifest);
  }

  private SnapshotResult alreadyTaken(Manifest snapshot) {
    if (!snapshot.pool().equals(site.pool())) {
      throw new BadInputException(
          "the id %s is that of a snapshot of the pool '%s'"
              .formatted(snapshot.id(), snapshot.pool()));
    }
    return result(snapshot, 0, List.of("snapshot " + snapshot.id() + " had been taken already"));
  }

  private static SnapshotResult result(Manifest snapshot, long vanished, List<String> notes) {
    return new SnapshotResult(
        snapshot.id(),
        snapshot.items(),
        vanished,
        snapshot.bytes(),
        snapshot.parent().isPresent(),
        snapshot.parent().orElse(null),
        snapshot.unreachable(),
        notes,
        snapshot.partial());
  }

  private static String whyFull(String reason) {
    return "this is a full snapshot, since " + reason;
  }

  /** Lists a server's keys where the server itself forbids crawls: the key index does this. */
  @FunctionalInterface
  public interface KeyLister {
    /**
     * Delivers, on the calling thread, every live matching key that the journal knew on the server
     * when the call began. Throws {@code UnavailableException} rather than deliver a short list.
     */
    void forEach(Server server, KeyFilter filter, Consumer<Key> action);
  }
}
