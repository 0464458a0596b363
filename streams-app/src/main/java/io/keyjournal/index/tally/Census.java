package io.keyjournal.index.tally;

import io.keyjournal.index.entry.Entry;
import io.keyjournal.index.entry.Entry.State;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.stream.Stream;

/**
 * The totals of the index.
 *
 * @param countedAt Unix milliseconds; a large index may have been counted a while ago
 * @param servers by name; a server without entries is absent
 * @param unknownServers the entries, which no listing shows, of servers that events name and the
 *     configuration does not
 * @param prefixes the groups by first delimiter that hold the most keys, largest first
 * @param ttl the live entries in each band
 * @param mostRewritten of the live entries that have had more than one value
 * @param storeBytes the size of the index on disk, without standby copies
 */
public record Census(
    long countedAt,
    Map<String, Tally> servers,
    Map<String, Tally> unknownServers,
    List<Group> prefixes,
    Map<TtlBand, Long> ttl,
    List<Entry> largest,
    List<Entry> mostRewritten,
    long storeBytes) {

  private static final int TOP_KEYS = 10;

  private static final Comparator<Group> BY_KEYS =
      Comparator.comparingLong((Group group) -> -group.tally().keys() - group.tally().lost())
          .thenComparing(Group::prefix);
  private static final Comparator<Entry> BY_SIZE =
      Comparator.comparingInt((Entry entry) -> -entry.size()).thenComparing(Entry.ORDER);
  private static final Comparator<Entry> BY_WRITES =
      Comparator.comparingLong((Entry entry) -> -entry.writes()).thenComparing(Entry.ORDER);

  public Tally total() {
    return servers.values().stream().reduce(Tally.ZERO, Tally::plus);
  }

  /** The entries under none of {@link #prefixes}. */
  public Tally otherKeys() {
    return prefixes.stream().map(Group::tally).reduce(total(), Tally::minus);
  }

  public Census plus(Census other) {
    return new Census(
        Math.min(countedAt, other.countedAt),
        History.merged(servers, other.servers, Tally::plus),
        History.merged(unknownServers, other.unknownServers, Tally::plus),
        Group.merged(prefixes, other.prefixes).sorted(BY_KEYS).toList(),
        History.sum(ttl, other.ttl),
        top(largest, other.largest, BY_SIZE),
        top(mostRewritten, other.mostRewritten, BY_WRITES),
        storeBytes + other.storeBytes);
  }

  public Census withTopPrefixes(int count) {
    List<Group> top = prefixes.stream().limit(count).toList();
    return new Census(
        countedAt, servers, unknownServers, top, ttl, largest, mostRewritten, storeBytes);
  }

  private static List<Entry> top(List<Entry> one, List<Entry> other, Comparator<Entry> order) {
    return Stream.concat(one.stream(), other.stream()).sorted(order).limit(TOP_KEYS).toList();
  }

  /** Makes a {@link Census} of entries that come in order, in bounded memory. */
  public static final class Counter {
    /** Far more than are shown, so that a large group is counted in every partition. */
    private static final int PREFIXES = 1000;

    private static final int UNKNOWN_SERVERS = 100;

    private final long now;
    private final Map<String, Tally> servers = new HashMap<>();
    private final Map<String, Tally> unknownServers = new HashMap<>();
    private final Top<Group> prefixes = new Top<>(PREFIXES, BY_KEYS);
    private final Group.Counter grouper = new Group.Counter(0, prefixes::offer);
    private final Map<TtlBand, Long> ttl = new EnumMap<>(TtlBand.class);
    private final Top<Entry> largest = new Top<>(TOP_KEYS, BY_SIZE);
    private final Top<Entry> mostRewritten = new Top<>(TOP_KEYS, BY_WRITES);

    public Counter(long now) {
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

    /** Keeps the first few, in some order, of all that it is offered. */
    private static final class Top<T> {
      private final int size;
      private final Comparator<T> order;
      private final PriorityQueue<T> lastFirst;

      Top(int size, Comparator<T> order) {
        this.size = size;
        this.order = order;
        lastFirst = new PriorityQueue<>(order.reversed());
      }

      void offer(T candidate) {
        if (lastFirst.size() < size) {
          lastFirst.add(candidate);
        } else if (order.compare(candidate, lastFirst.element()) < 0) {
          lastFirst.remove();
          lastFirst.add(candidate);
        }
      }

      List<T> list() {
        return lastFirst.stream().sorted(order).toList();
      }
    }
  }
}
