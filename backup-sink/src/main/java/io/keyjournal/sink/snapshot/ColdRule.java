package io.keyjournal.sink.snapshot;

import io.keyjournal.core.KeyFilter;
import io.keyjournal.core.Run;
import io.keyjournal.core.Server;
import io.keyjournal.sink.store.Chain;
import io.keyjournal.sink.store.Listing;
import io.keyjournal.sink.store.Manifest;
import io.keyjournal.wire.ServerStats;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Tells a server that has restarted and not yet filled, whose snapshot must not hide a good one.
 */
final class ColdRule {
  private final Map<Server, Manifest> lastGoodOfSameKeys;
  private final Map<Server, Manifest> lastGood;

  ColdRule(Listing listing, KeyFilter filter) {
    List<Manifest> same =
        listing.snapshots().stream().filter(s -> s.filter().equals(filter)).toList();
    lastGoodOfSameKeys = Chain.lastGood(new Listing(same, List.of()));
    lastGood = Chain.lastGood(listing);
  }

  /** A snapshot of other keys can only be compared with all that the server holds. */
  boolean isCold(Server server, ServerStats stats, long held) {
    return fellShort(lastGoodOfSameKeys, server, stats.run(), held)
        || fellShort(lastGood, server, stats.run(), Math.max(held, stats.items()));
  }

  private static boolean fellShort(Map<Server, Manifest> good, Server server, Run run, long count) {
    return Optional.ofNullable(good.get(server))
        .flatMap(snapshot -> snapshot.part(server))
        .filter(part -> !part.run().equals(run) && count * 2 < part.held())
        .isPresent();
  }
}
