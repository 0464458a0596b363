package io.keyjournal.sink.store;

import io.keyjournal.schemas.Glob;
import io.keyjournal.schemas.Key;
import io.keyjournal.schemas.KeyFilter;
import io.keyjournal.schemas.Pool;
import io.keyjournal.schemas.Server;
import io.keyjournal.sink.restore.RestoreRequest;
import io.keyjournal.sink.site.Site;
import java.util.List;
import java.util.Optional;

/**
 * Which of a store's contents to look at.
 *
 * @param snapshot empty for those that a restore would choose
 * @param server empty for all
 */
public record Selection(Pool pool, Optional<SnapshotId> snapshot, Optional<Server> server) {
  /** At least one chain. Partial if a server, or some of a server's keys, could not be taken. */
  public record Chosen(List<Chain> chains, boolean partial) {
    public long bytes() {
      return chains.stream().mapToLong(Chain::bytes).sum();
    }
  }

  public static Selection latest(Pool pool) {
    return new Selection(pool, Optional.empty(), Optional.empty());
  }

  /** Passes over snapshots whose own match rules out all of these keys. */
  public Chosen choose(SnapshotStore store, KeyFilter keys) {
    return choose(listing(store), keys);
  }

  /** Passes over snapshots whose own match rules out this key. */
  public Chosen choose(SnapshotStore store, Key key) {
    Listing all = listing(store);
    List<Manifest> covering =
        all.snapshots().stream().filter(s -> s.filter().matches(key)).toList();
    if (snapshot.isPresent()) {
      return choose(all, KeyFilter.ALL);
    }
    KeyFilter alone = key.text().map(Glob::quote).map(KeyFilter::of).orElse(KeyFilter.ALL);
    return choose(new Listing(covering, all.damaged()), alone);
  }

  private Listing listing(SnapshotStore store) {
    Listing listing = store.list().of(pool);
    if (listing.snapshots().isEmpty() && listing.damaged().isEmpty()) {
      throw Listing.noneIn(store, pool);
    }
    return listing;
  }

  private Chosen choose(Listing listing, KeyFilter keys) {
    RestoreRequest.Builder request =
        RestoreRequest.builder().filter(keys).servers(server.stream().toList());
    snapshot.ifPresent(request::snapshot);
    var restored =
        io.keyjournal.sink.restore.Selection.of(
            listing, request.build(), Site.of(pool), Optional.empty());
    boolean lacksKeys = restored.chains().stream().anyMatch(chain -> chain.part().partial());
    return new Chosen(restored.chains(), lacksKeys || !restored.absent().isEmpty());
  }
}
