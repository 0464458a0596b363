package io.keyjournal.index.tally;

import io.keyjournal.index.entry.Entry;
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
public record Branch(
    long countedAt,
    Tally total,
    List<Group> groups,
    boolean moreGroups,
    List<Entry> leaves,
    long leafCount) {

  public Branch plus(Branch other, int limit) {
    List<Group> all = Group.merged(groups, other.groups).toList();
    return new Branch(
        Math.min(countedAt, other.countedAt),
        total.plus(other.total),
        all.stream().limit(limit).toList(),
        moreGroups || other.moreGroups || all.size() > limit,
        Stream.concat(leaves.stream(), other.leaves.stream())
            .sorted(Entry.ORDER)
            .limit(limit)
            .toList(),
        leafCount + other.leafCount);
  }

  /** Makes a {@link Branch} of entries that come in order. */
  public static final class Counter {
    private final int limit;
    private final long now;
    private final Group.Counter grouper;
    private final List<Group> groups = new ArrayList<>();
    private final List<Entry> leaves = new ArrayList<>();
    private Tally total = Tally.ZERO;
    private long groupCount;
    private long leafCount;

    public Counter(int prefixLength, int limit, long now) {
      this.limit = limit;
      this.now = now;
      grouper = new Group.Counter(prefixLength, this::addGroup);
    }

    public void add(Entry entry) {
      total = total.with(entry);
      if (!grouper.add(entry) && leafCount++ < limit) {
        leaves.add(entry);
      }
    }

    private void addGroup(Group group) {
      if (groupCount++ < limit) {
        groups.add(group);
      }
    }

    public Branch finish() {
      grouper.finish();
      return new Branch(now, total, groups, groupCount > limit, leaves, leafCount);
    }
  }
}
