package io.keyjournal.index.tally;

import io.keyjournal.core.Key;
import io.keyjournal.index.entry.Entry;
import java.util.Arrays;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Forms groups from entries that come in order, and so holds only one at a time. */
final class Grouper {
  private final int depth;
  private final Consumer<Group> finished;
  private @Nullable Key prefix;
  private Tally tally = Tally.ZERO;

  /** The depth is the number of leading bytes that all the keys share. */
  Grouper(int depth, Consumer<Group> finished) {
    this.depth = depth;
    this.finished = finished;
  }

  /** False for an entry that belongs to no group. */
  boolean add(Entry entry) {
    if (!isInGroup(entry.key())) {
      finish();
      prefix = Group.prefixOf(entry.key(), depth).orElse(null);
    }
    if (prefix != null) {
      tally = tally.with(entry);
    }
    return prefix != null;
  }

  private boolean isInGroup(Key key) {
    return prefix != null
        && key.length() >= prefix.length()
        && Arrays.equals(key.bytes(), 0, prefix.length(), prefix.bytes(), 0, prefix.length());
  }

  void finish() {
    if (prefix != null) {
      finished.accept(new Group(prefix, tally));
      prefix = null;
      tally = Tally.ZERO;
    }
  }
}
