package io.keyjournal.sink.restore;

import io.keyjournal.core.Deadline;
import io.keyjournal.core.Key;
import io.keyjournal.core.KeyFilter;
import io.keyjournal.core.table.KeyTable;
import io.keyjournal.schemas.Command;
import io.keyjournal.schemas.Intent;
import io.keyjournal.schemas.KeyEvent;
import io.keyjournal.schemas.Marker;
import io.keyjournal.wire.Item;
import java.util.LinkedHashSet;
import java.util.Optional;
import java.util.Set;

/** What the journal's commands have done to each key since a snapshot, on whichever server. */
final class Commands implements AutoCloseable {
  /** The latest command that was not a touch: one of the constants below. */
  private static final int LAST = 0;

  private static final long NONE = 0;
  private static final long SET = 1;
  private static final long UPDATE = 2;
  private static final long INTENT = 3;
  private static final long DELETE = 4;

  private static final int TIME = 1;
  private static final int SIZE = 2;

  /** The deadline by the latest set or touch, and that command's time; 0 if there was none. */
  private static final int DEADLINE = 3;

  private static final int DEADLINE_TIME = 4;

  /** The earliest deadline of the touches since then that may not have arrived; or 0. */
  private static final int DOUBTFUL_DEADLINE = 5;

  /** When the purge that is being undone deleted the key; or 0. */
  private static final int UNDONE_AT = 6;

  private final KeyTable table = new KeyTable(7);
  private final Set<KeyFilter> purges = new LinkedHashSet<>();
  private final Optional<String> ignoredPurge;

  Commands(Optional<String> ignoredPurge) {
    this.ignoredPurge = ignoredPurge;
  }

  void add(Marker.Purge purge) {
    if (!isIgnored(purge.job())) {
      purges.add(purge.filter());
    }
  }

  void add(Intent intent) {
    long row = table.findOrAdd(intent.key());
    table.set(row, LAST, INTENT);
    table.set(row, TIME, intent.time());
  }

  void add(Command command) {
    if (command instanceof Command.PurgeDelete delete && isIgnored(delete.job())) {
      // A purge that found nothing is not why the item is missing.
      if (delete.found()) {
        table.set(table.findOrAdd(delete.key()), UNDONE_AT, Math.max(1, delete.time()));
      }
      return;
    }
    long row = table.findOrAdd(command.key());
    long deadline = Math.max(1, command.deadline().epochMillis());
    if (!(command instanceof Command.Touch)) {
      table.set(
          row,
          LAST,
          command instanceof Command.Set
              ? SET
              : command instanceof Command.Update ? UPDATE : DELETE);
      table.set(row, TIME, command.time());
      table.set(row, SIZE, command.size());
      moveDeadline(row, deadline, command.time());
    } else if (command.certain()) {
      moveDeadline(row, deadline, command.time());
    } else {
      table.set(row, DOUBTFUL_DEADLINE, capped(row, deadline));
    }
  }

  private boolean isIgnored(String job) {
    return ignoredPurge.isPresent() && ignoredPurge.get().equals(job);
  }

  private void moveDeadline(long row, long deadline, long time) {
    table.set(row, DEADLINE, deadline);
    table.set(row, DEADLINE_TIME, time);
    table.set(row, DOUBTFUL_DEADLINE, 0);
  }

  private long capped(long row, long deadline) {
    long cap = table.get(row, DOUBTFUL_DEADLINE);
    return cap == 0 ? deadline : Math.min(cap, deadline);
  }

  boolean supersede(Key key) {
    long row = table.find(key);
    if (row != KeyTable.NONE && table.get(row, LAST) != NONE) {
      return true;
    }
    return !purges.isEmpty() && purges.stream().anyMatch(purge -> purge.matches(key));
  }

  /** The deadline after any touches, given the one that the item was known to have at a time. */
  long deadline(Key key, long known, long knownAt) {
    long row = table.find(key);
    if (row == KeyTable.NONE) {
      return known;
    }
    boolean moved = table.get(row, DEADLINE) != 0 && table.get(row, DEADLINE_TIME) >= knownAt;
    return capped(row, moved ? table.get(row, DEADLINE) : known);
  }

  /** When the purge that is being undone deleted the key; 0 if it did not. */
  long undoneAt(Key key) {
    long row = table.find(key);
    return row == KeyTable.NONE ? 0 : table.get(row, UNDONE_AT);
  }

  /**
   * Whether the key's last command may be what gave a server the item that it holds.
   *
   * @param undisturbed the server has been neither restarted nor flushed since the snapshot
   */
  boolean mayHaveWritten(Item held, boolean undisturbed, long runBegan) {
    long row = table.find(held.key());
    if (row == KeyTable.NONE) {
      return false;
    }
    long last = table.get(row, LAST);
    boolean inThisRun = undisturbed || table.get(row, TIME) >= runBegan;
    if (last != SET) {
      return (last == UPDATE && inThisRun) || (last == INTENT && undisturbed);
    }
    long size = table.get(row, SIZE);
    return inThisRun
        && (size == held.size() || size == KeyEvent.UNKNOWN_SIZE)
        && (undisturbed || held.deadline().isCloseTo(new Deadline(table.get(row, DEADLINE))));
  }

  @Override
  public void close() {
    table.close();
  }
}
