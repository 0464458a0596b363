package io.keyjournal.sink.restore;

import io.keyjournal.api.RestoreRequest;
import io.keyjournal.api.RestoreResult;
import io.keyjournal.core.Printable;
import io.keyjournal.core.Server;
import io.keyjournal.core.SnapshotId;
import io.keyjournal.core.Unreachable;
import io.keyjournal.core.operation.BadInputException;
import io.keyjournal.core.operation.KeyJournalException;
import io.keyjournal.core.operation.Progress;
import io.keyjournal.core.thread.Parallel;
import io.keyjournal.journal.Journal;
import io.keyjournal.schemas.Command;
import io.keyjournal.schemas.Marker;
import io.keyjournal.sink.site.Site;
import io.keyjournal.sink.store.Chain;
import io.keyjournal.sink.store.Listing;
import io.keyjournal.sink.store.Manifest;
import io.keyjournal.sink.store.SnapshotStore;
import io.keyjournal.wire.RateLimit;
import io.keyjournal.wire.ServerPool;
import io.keyjournal.wire.placement.Placement;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Restores one pool's snapshots from one store. Thread-safe. */
public final class Restorer {
  /** How long the journal is followed after the last add. */
  private static final Duration LINGER = Duration.ofSeconds(2);

  private final Site site;
  private final SnapshotStore store;
  private final List<Server> pool;
  private final Duration linger;

  /** Given the pool's present servers, it restores others only if the request names them. */
  public Restorer(Site site, SnapshotStore store, List<Server> pool) {
    this(site, store, pool, LINGER);
  }

  Restorer(Site site, SnapshotStore store, List<Server> pool, Duration linger) {
    this.pool = List.copyOf(pool);
    this.site = site;
    this.store = store;
    this.linger = linger;
  }

  /**
   * Nothing is written before every byte of the snapshots has been checked and the journal has
   * vouched for them. Fails if no target answers; if only some do, the result is partial.
   *
   * @param placement what the request's {@code rehash} stands for
   * @param firstTried when an attempt began that was cut short: only its snapshots tell what to
   *     take back
   */
  public RestoreResult run(
      RestoreRequest request,
      Optional<Placement> placement,
      Optional<Instant> firstTried,
      Progress progress) {
    RateLimit rate = RateLimit.perSecond(request.rate());
    SnapshotChoice choice = select(request, firstTried, progress);
    List<Chain> chains = choice.chains();
    List<RestoreResult.Source> sources = chains.stream().map(this::source).toList();
    Map<Server, List<Server>> routing = Destinations.targets(choice, request, placement, site);
    Map<SnapshotId, String> doubts = new LinkedHashMap<>();
    if (!request.asTaken()) {
      chains.stream()
          .map(Chain::snapshot)
          .distinct()
          .forEach(s -> requireVouched(s, request, doubts));
    }
    progress.phase("checking bytes", chains.stream().mapToLong(Chain::bytes).sum());
    Parallel.forEach(chains, progress, (chain, each) -> chain.verify(store, each));

    ServerPool targets =
        ServerPool.probe(
                routing.values().stream().flatMap(List::stream).distinct().toList(),
                site.connections())
            .fork(rate);
    RestoreCounts counts = new RestoreCounts();
    try (ConflictingKeys conflicts = new ConflictingKeys();
        RestoreRun restoration =
            new RestoreRun(
                new RestoreContext(
                    siteAsItIs(), store, request, placement, targets, conflicts, counts),
                chains,
                routing)) {
      if (!request.asTaken()) {
        findConflicts(chains, routing, conflicts, progress);
      }
      restoration.run(linger, progress);
      restoration.doubts().forEach(doubts::putIfAbsent);
    }
    List<Unreachable> unreachable =
        Stream.concat(choice.absent().stream(), targets.unreachable().stream()).toList();
    List<String> notes = new ArrayList<>(choice.notes());
    doubts.forEach(
        (id, why) ->
            notes.add("snapshot " + id + " may hold values that were deleted since: " + why));
    return counts.result(request.dryRun(), sources, unreachable, notes);
  }

  private SnapshotChoice select(
      RestoreRequest request, Optional<Instant> firstTried, Progress progress) {
    Listing listing = Listing.require(store, site.pool());
    String purge = request.ignorePurge();
    if (purge == null) {
      Optional<Instant> before =
          firstTried.filter(
              time ->
                  listing.snapshots().stream().anyMatch(one -> !one.finishedAt().isAfter(time)));
      return SnapshotChoice.of(listing, request, site, before, pool);
    }
    if (site.journal().isEmpty()) {
      throw new BadInputException("--ignore-purge needs the journal: give --kafka");
    }
    Instant began = startOfPurge(site.journal().get(), purge, progress);
    return SnapshotChoice.of(listing, request, site, Optional.of(began), pool);
  }

  /** The time of a purge's first event. */
  private static Instant startOfPurge(Journal journal, String job, Progress progress) {
    AtomicLong first = new AtomicLong(Long.MAX_VALUE);
    journal.readAll(
        (partition, event) -> {
          if ((event instanceof Marker.Purge purge && purge.job().equals(job))
              || (event instanceof Command.PurgeDelete delete && delete.job().equals(job))) {
            first.accumulateAndGet(event.time(), Math::min);
          }
        },
        progress);
    if (first.get() == Long.MAX_VALUE) {
      throw new BadInputException(
          "the journal knows no purge with the job id '" + Printable.of(job) + "'");
    }
    return Instant.ofEpochMilli(first.get());
  }

  private RestoreResult.Source source(Chain chain) {
    Instant takenAt = chain.snapshot().startedAt();
    long age = Math.max(0, site.clock().millis() - takenAt.toEpochMilli()) / 1000;
    return new RestoreResult.Source(
        chain.server(), chain.snapshot().id(), takenAt, age, chain.part().partial());
  }

  private void requireVouched(
      Manifest snapshot, RestoreRequest request, Map<SnapshotId, String> doubts) {
    if (snapshot.fence().isEmpty()) {
      return;
    }
    Optional<String> doubt =
        site.journal().isEmpty()
            ? Optional.of("it was taken with a journal, which needs --kafka")
            : site.journal().get().whyNotWhole(snapshot.fence().get());
    if (doubt.isPresent() && !request.acceptGaps()) {
      throw refusal(snapshot, doubt.get());
    }
    doubt.ifPresent(why -> doubts.put(snapshot.id(), why));
  }

  static KeyJournalException refusal(Manifest snapshot, String doubt) {
    return new KeyJournalException(
        "snapshot %s may bring deleted values back: %s; --accept-gaps restores it even so, honouring all that the journal knows"
            .formatted(snapshot.id(), doubt));
  }

  /** A Kafka that lacks the pool's topic is no journal. */
  private Site siteAsItIs() {
    if (site.journal().isEmpty()) {
      return site;
    }
    Journal journal = site.journal().get();
    return journal.topics().describe(journal.config().topic()).isPresent()
        ? site
        : site.withoutJournal();
  }

  private void findConflicts(
      List<Chain> chains,
      Map<Server, List<Server>> routing,
      ConflictingKeys conflicts,
      Progress progress) {
    Map<List<Server>, List<Chain>> byTargets =
        chains.stream()
            .collect(
                Collectors.groupingBy(chain -> routing.getOrDefault(chain.server(), List.of())));
    for (List<Chain> sharing : byTargets.values()) {
      if (sharing.size() > 1) {
        progress.phase(
            "comparing servers' keys", sharing.stream().mapToLong(c -> c.part().held()).sum());
        conflicts.find(sharing, store, site.clock().millis(), progress);
      }
    }
  }
}
