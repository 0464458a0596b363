package io.keyjournal.sink.snapshot;

import io.keyjournal.journal.Fence;
import io.keyjournal.journal.Journal;
import io.keyjournal.journal.JournalReader;
import io.keyjournal.schemas.KeyFilter;
import io.keyjournal.schemas.Printable;
import io.keyjournal.schemas.Server;
import io.keyjournal.schemas.operation.Progress;
import io.keyjournal.sink.follow.Changes;
import io.keyjournal.sink.site.Site;
import io.keyjournal.sink.site.Survey;
import io.keyjournal.sink.site.Writers;
import io.keyjournal.sink.store.Listing;
import io.keyjournal.sink.store.Manifest;
import io.keyjournal.sink.store.SnapshotId;
import io.keyjournal.sink.store.SnapshotStore;
import io.keyjournal.wire.ServerStats;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** How one snapshot finds its items: all of them, or the changes since a parent. */
final class Plan implements AutoCloseable {
  private final Site site;
  private final SnapshotStore store;
  private final Listing listing;
  private final Survey survey;
  private Selector selector;
  private long steps;
  private Optional<SnapshotId> parent = Optional.empty();
  private @Nullable Changes changes;

  /** Plans a full snapshot. */
  Plan(Site site, SnapshotStore store, Listing listing, Survey survey, Everything everything) {
    this.site = site;
    this.store = store;
    this.listing = listing;
    this.survey = survey;
    selector = everything;
    steps = survey.answered().values().stream().mapToLong(ServerStats::items).sum();
  }

  Selector selector() {
    return selector;
  }

  /** About how many keys there are to go through. */
  long steps() {
    return steps;
  }

  Optional<SnapshotId> parent() {
    return parent;
  }

  /** Makes this the plan of an increment, or says why it must stay that of a full snapshot. */
  Optional<String> makeIncrement(
      SnapshotRequest request, Optional<Fence> fence, Progress progress) {
    Optional<Manifest> candidate = Parentage.candidate(listing, request);
    if (candidate.isEmpty()) {
      return Optional.of("there is no earlier whole snapshot of these keys on these servers");
    }
    Manifest base = candidate.get();
    Optional<String> objection =
        Parentage.objection(listing, base, survey)
            .or(
                () ->
                    fence.flatMap(
                        end ->
                            base.fence().flatMap(since -> readJournal(base, since, end, progress))))
            .or(() -> selectChanges(base));
    if (objection.isEmpty()) {
      parent = Optional.of(base.id());
    }
    return objection;
  }

  private Optional<String> readJournal(Manifest base, Fence since, Fence end, Progress progress) {
    Journal journal = site.journal().orElseThrow();
    Optional<String> broken = journal.whyNotWhole(since);
    if (broken.isPresent()) {
      return broken;
    }
    List<Server> servers = List.copyOf(survey.answered().keySet());
    // With mixed writers the crawl finds every change, and only the markers matter.
    KeyFilter keys = site.writers() == Writers.JOURNALED ? base.filter() : KeyFilter.NONE;
    Changes read = new Changes(site.directory(servers), keys);
    changes = read;
    if (since.distanceTo(end) > 0) {
      progress.phase("reading the journal", since.distanceTo(end));
      try (JournalReader reader = journal.read(since)) {
        reader.readTo(end, read, progress);
      }
    }
    return read.gap()
        .map(reason -> "the journal has a gap since the last one (" + Printable.of(reason) + ")")
        .or(
            () ->
                servers.stream()
                    .filter(server -> !read.flushes(server).isEmpty())
                    .findFirst()
                    .map(Parentage::flushed));
  }

  private Optional<String> selectChanges(Manifest base) {
    if (changes != null && site.writers() == Writers.JOURNALED) {
      JournaledChanges.expandPurges(changes, store, listing, base);
      selector = new JournaledChanges(changes, base);
      steps = changes.size() * base.parts().size();
      return Optional.empty();
    }
    Optional<String> objection = Parentage.objectionToCrawls(survey);
    if (objection.isEmpty()) {
      selector = new Differences(site, survey, store, listing, base);
    }
    return objection;
  }

  @Override
  public void close() {
    if (changes != null) {
      changes.close();
    }
  }
}
