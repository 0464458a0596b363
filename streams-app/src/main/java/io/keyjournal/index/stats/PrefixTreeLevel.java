package io.keyjournal.index.stats;

import io.keyjournal.index.entry.IndexEntry;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * What lies directly under a prefix.
 *
 * @param countedAt Unix milliseconds; a large branch may have been counted a while ago
 * @param total of everything under the prefix, at any depth
 * @param groups the first of the longer prefixes, in byte order
 * @param leaves the first of the entries with no further delimiter, in byte order
 * @param leafCount how many such entries there are
 */
public record PrefixTreeLevel(
    long countedAt,
    EntryTotals total,
    List<PrefixGroup> groups,
    boolean moreGroups,
    List<IndexEntry> leaves,
    long leafCount) {

  public PrefixTreeLevel plus(PrefixTreeLevel other, int limit) {
    List<PrefixGroup> all = PrefixGroup.merged(groups, other.groups).toList();
    return new PrefixTreeLevel(
        Math.min(countedAt, other.countedAt),
        total.plus(other.total),
        all.stream().limit(limit).toList(),
        moreGroups || other.moreGroups || all.size() > limit,
        Stream.concat(leaves.stream(), other.leaves.stream())
            .sorted(IndexEntry.ORDER)
            .limit(limit)
            .toList(),
        leafCount + other.leafCount);
  }

  /** Makes a {@link PrefixTreeLevel} of entries that come in order. */
  public static final class Counter {
    private final int limit;
    private final long now;
    private final PrefixGroup.Counter grouper;
    private final List<PrefixGroup> groups = new ArrayList<>();
    private final List<IndexEntry> leaves = new ArrayList<>();
    private EntryTotals total = EntryTotals.ZERO;
    private long groupCount;
    private long leafCount;

    public Counter(int prefixLength, int limit, long now) {
      this.limit = limit;
      this.now = now;
      grouper = new PrefixGroup.Counter(prefixLength, this::addGroup);
    }

    public void add(IndexEntry entry) {
      total = total.with(entry);
      if (!grouper.add(entry) && leafCount++ < limit) {
        leaves.add(entry);
      }
    }

    private void addGroup(PrefixGroup group) {
      if (groupCount++ < limit) {
        groups.add(group);
      }
    }

    public PrefixTreeLevel finish() {
      grouper.finish();
      return new PrefixTreeLevel(now, total, groups, groupCount > limit, leaves, leafCount);
    }
  }
}
