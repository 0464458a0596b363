package io.keyjournal.index.tally;

import io.keyjournal.index.entry.Entry;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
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

  static final int TOP_KEYS = 10;

  static final Comparator<Group> BY_KEYS =
      Comparator.comparingLong((Group group) -> -group.tally().keys() - group.tally().lost())
          .thenComparing(Group::prefix);
  static final Comparator<Entry> BY_SIZE =
      Comparator.comparingInt((Entry entry) -> -entry.size()).thenComparing(Entry.ORDER);
  static final Comparator<Entry> BY_WRITES =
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
}
