package io.keyjournal.sink.store;

import io.keyjournal.schemas.Pool;
import io.keyjournal.schemas.Server;
import io.keyjournal.schemas.operation.KeyJournalException;
import java.util.List;
import java.util.Optional;

/**
 * Which of a store's contents to look at.
 *
 * @param snapshot empty for each server's latest that is not cold, as a restore chooses
 * @param server empty for all
 */
public record Selection(Pool pool, Optional<SnapshotId> snapshot, Optional<Server> server) {
  public static Selection latest(Pool pool) {
    return new Selection(pool, Optional.empty(), Optional.empty());
  }

  /** At least one chain, or a failure that says what is missing. */
  public List<Chain> chains(SnapshotStore store) {
    Listing listing = store.list().of(pool);
    List<Chain> all =
        snapshot.isPresent() ? chainsOf(listing, listing.get(snapshot.get())) : latestOf(listing);
    List<Chain> chosen =
        all.stream().filter(chain -> server.map(chain.server()::equals).orElse(true)).toList();
    if (chosen.isEmpty()) {
      throw new KeyJournalException(
          "%s has no snapshot of %s"
              .formatted(store.location(), server.map(Server::name).orElse("the pool " + pool)));
    }
    return chosen;
  }

  /** Whether the chains lack some of a server's keys, or a server that was asked for. */
  public boolean isPartial(List<Chain> chains) {
    List<Server> covered = chains.stream().map(Chain::server).toList();
    boolean lacksServer =
        chains.stream()
            .flatMap(chain -> chain.snapshot().unreachable().stream())
            .anyMatch(down -> !covered.contains(down.server()));
    return (lacksServer && server.isEmpty()) || chains.stream().anyMatch(c -> c.part().partial());
  }

  private static List<Chain> chainsOf(Listing listing, Manifest manifest) {
    return manifest.parts().stream().map(p -> Chain.of(listing, manifest, p.server())).toList();
  }

  /** A snapshot without a readable manifest may be the latest, unless its id sorts earlier. */
  private static List<Chain> latestOf(Listing listing) {
    List<Chain> chains = Chain.latest(listing);
    for (Listing.Damaged damaged : listing.damaged()) {
      if (chains.stream().allMatch(chain -> damaged.id().compareTo(chain.snapshot().id()) > 0)) {
        throw damaged.asFailure();
      }
    }
    return chains;
  }
}
