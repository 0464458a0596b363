package io.keyjournal.index.tally;

import io.keyjournal.index.entry.Entry;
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
}
