package io.keyjournal.index.tally;

import io.keyjournal.index.entry.Entry;
import io.keyjournal.index.entry.State;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.Map;

/** Makes a {@link Census} of entries that come in order, in bounded memory. */
public final class CensusTaker {
  /** Far more than are shown, so that a large group is counted in every partition. */
  private static final int PREFIXES = 1000;

  private static final int UNKNOWN_SERVERS = 100;

  private final long now;
  private final Map<String, Tally> servers = new HashMap<>();
  private final Map<String, Tally> unknownServers = new HashMap<>();
  private final Top<Group> prefixes = new Top<>(PREFIXES, Census.BY_KEYS);
  private final Grouper grouper = new Grouper(0, prefixes::offer);
  private final Map<TtlBand, Long> ttl = new EnumMap<>(TtlBand.class);
  private final Top<Entry> largest = new Top<>(Census.TOP_KEYS, Census.BY_SIZE);
  private final Top<Entry> mostRewritten = new Top<>(Census.TOP_KEYS, Census.BY_WRITES);

  public CensusTaker(long now) {
    this.now = now;
    for (TtlBand band : TtlBand.values()) {
      ttl.put(band, 0L);
    }
  }

  public void add(Entry entry, boolean serverIsListed) {
    if (serverIsListed) {
      addListed(entry);
    } else if (unknownServers.size() < UNKNOWN_SERVERS
        || unknownServers.containsKey(entry.server())) {
      count(unknownServers, entry);
    }
  }

  private void addListed(Entry entry) {
    count(servers, entry);
    grouper.add(entry);
    if (entry.state() == State.LOST) {
      return;
    }
    ttl.merge(TtlBand.of(entry.deadline(), now), 1L, Long::sum);
    if (entry.size() >= 0) {
      largest.offer(entry);
    }
    if (entry.writes() > 1) {
      mostRewritten.offer(entry);
    }
  }

  private static void count(Map<String, Tally> byServer, Entry entry) {
    byServer.put(entry.server(), byServer.getOrDefault(entry.server(), Tally.ZERO).with(entry));
  }

  public Census finish(long storeBytes) {
    grouper.finish();
    return new Census(
        now,
        servers,
        unknownServers,
        prefixes.list(),
        ttl,
        largest.list(),
        mostRewritten.list(),
        storeBytes);
  }
}
