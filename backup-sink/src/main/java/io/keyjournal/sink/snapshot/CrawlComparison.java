package io.keyjournal.sink.snapshot;

import io.keyjournal.core.Deadline;
import io.keyjournal.core.Key;
import io.keyjournal.core.KeyFilter;
import io.keyjournal.core.operation.Progress;
import io.keyjournal.core.operation.ProgressCounter;
import io.keyjournal.core.operation.UnavailableException;
import io.keyjournal.core.table.KeyTable;
import io.keyjournal.sink.store.SnapshotEntry;
import io.keyjournal.wire.Crawl;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Joins a crawl with a parent snapshot's keys. Both mostly come in the order of the server's hash
 * table, so they are walked side by side, and only the keys that differ or are out of step go into
 * a table. Any other order gives the same result, with a larger table.
 */
final class CrawlComparison implements AutoCloseable {
  // Each side has a CAS and, after it, a deadline. A CAS of 0 means that the side lacks the key.
  private static final int BEFORE = 0;
  private static final int NOW = 2;

  private final KeyTable unmatched = new KeyTable(4);
  private final Crawl crawl;
  private final KeyFilter filter;
  private final ProgressCounter steps;
  private Crawl.@Nullable Entry head;
  private boolean crawlFailed;
  private long held;

  CrawlComparison(Crawl crawl, KeyFilter filter, ProgressCounter steps) {
    this.crawl = crawl;
    this.filter = filter;
    this.steps = steps;
  }

  /** How many matching keys the crawl listed. */
  long held() {
    return held;
  }

  void run(Consumer<Consumer<SnapshotEntry>> parentKeys) {
    advance();
    try {
      parentKeys.accept(this::join);
    } catch (UnavailableException e) {
      throw crawlFailed ? e : new PartCopier.StoreFailure(e);
    }
    while (head != null) {
      setAside(head);
    }
  }

  private void join(SnapshotEntry before) {
    boolean listedBehind = true;
    while (head != null && listedBehind) {
      if (before.hasKey(head.key())) {
        if (before.cas() == head.cas() && head.deadline().isCloseTo(before.deadline())) {
          advance();
          return;
        }
        setAside(head);
        break;
      }
      if (unmatched.find(before.keyBuffer(), before.keyOffset(), before.keyLength())
          != KeyTable.NONE) {
        // The crawl is ahead, and waits.
        break;
      }
      listedBehind = unmatched.find(head.key()) != KeyTable.NONE;
      setAside(head);
    }
    long row = unmatched.findOrAdd(before.keyBuffer(), before.keyOffset(), before.keyLength());
    note(row, BEFORE, before.cas(), before.expiresAt());
  }

  private void setAside(Crawl.Entry listed) {
    note(unmatched.findOrAdd(listed.key()), NOW, listed.cas(), listed.deadline().epochMillis());
    advance();
  }

  private void note(long row, int side, long cas, long deadline) {
    unmatched.set(row, side, cas);
    unmatched.set(row, side + 1, deadline);
  }

  private void advance() {
    try {
      do {
        head = crawl.next();
        steps.step();
      } while (head != null && !filter.matches(head.key()));
    } catch (UnavailableException e) {
      crawlFailed = true;
      throw e;
    }
    held += head == null ? 0 : 1;
  }

  void copyChanges(PartCopier copier, Progress progress) {
    unmatched.forEach(
        row -> {
          progress.stopIfCancelled();
          copyChange(row, copier);
        });
  }

  private void copyChange(long row, PartCopier copier) {
    Key key = unmatched.key(row);
    long casBefore = unmatched.get(row, BEFORE);
    Deadline deadlineBefore = new Deadline(unmatched.get(row, BEFORE + 1));
    Crawl.Entry listed =
        new Crawl.Entry(key, new Deadline(unmatched.get(row, NOW + 1)), unmatched.get(row, NOW), 0);
    if (listed.cas() == 0) {
      copier.tombstone(key);
    } else if (casBefore == 0) {
      copier.copy(listed);
    } else if (casBefore != listed.cas()) {
      copier.replace(listed);
    } else if (!listed.deadline().isCloseTo(deadlineBefore)) {
      // A touch leaves the CAS as it was.
      copier.retime(key, before -> listed.deadline());
    }
  }

  @Override
  public void close() {
    unmatched.close();
  }
}
