package io.keyjournal.index.tally;

import io.keyjournal.index.entry.Entry;
import java.util.ArrayList;
import java.util.List;

/** Makes a {@link Branch} of entries that come in order. */
public final class BranchCounter {
  private final int limit;
  private final long now;
  private final Grouper grouper;
  private final List<Group> groups = new ArrayList<>();
  private final List<Entry> leaves = new ArrayList<>();
  private Tally total = Tally.ZERO;
  private long groupCount;
  private long leafCount;

  public BranchCounter(int prefixLength, int limit, long now) {
    this.limit = limit;
    this.now = now;
    grouper = new Grouper(prefixLength, this::addGroup);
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
