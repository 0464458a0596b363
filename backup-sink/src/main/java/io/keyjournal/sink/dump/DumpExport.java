package io.keyjournal.sink.dump;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.keyjournal.api.KeyName;
import io.keyjournal.core.Key;
import io.keyjournal.core.KeyFilter;
import io.keyjournal.core.operation.Causes;
import io.keyjournal.core.operation.KeyJournalException;
import io.keyjournal.core.operation.Progress;
import io.keyjournal.core.operation.ProgressCounter;
import io.keyjournal.sink.restore.SnapshotSelection;
import io.keyjournal.sink.store.Chain;
import io.keyjournal.sink.store.SnapshotEntry;
import io.keyjournal.sink.store.SnapshotStore;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;

/** Writes a snapshot's items as they were taken, as commands that any memcached takes. */
public final class DumpExport {
  private static final int NAMED_REJECTS = 20;
  private static final byte[] ADD = "add ".getBytes(US_ASCII);
  private static final byte[] CRLF = "\r\n".getBytes(US_ASCII);

  /** Which snapshot, and which of its keys. */
  public record Request(SnapshotSelection selection, KeyFilter filter) {}

  /**
   * What was written, and what was left out.
   *
   * @param rejected keys with a space, a line break or a NUL, which the text protocol cannot carry
   * @param rejectedKeys the first few of those
   */
  public record Result(
      long items, long expired, long rejected, List<KeyName> rejectedKeys, boolean partial) {}

  private final KeyFilter filter;
  private final OutputStream out;
  private final long now;
  private final ProgressCounter steps;
  private final List<KeyName> rejectedKeys = new ArrayList<>();
  private long items;
  private long expired;
  private long rejected;

  private DumpExport(KeyFilter filter, OutputStream out, long now, Progress progress) {
    this.filter = filter;
    this.out = new BufferedOutputStream(out, 1 << 16);
    this.now = now;
    steps = new ProgressCounter(progress);
  }

  /** Writes nothing of a damaged snapshot. Flushes the stream, and leaves it open. */
  public static Result run(
      SnapshotStore store, Request request, OutputStream out, Clock clock, Progress progress) {
    SnapshotSelection.Chosen chosen = request.selection.choose(store, request.filter);
    List<Chain> chains = chosen.chains();
    progress.phase("verifying bytes", chosen.bytes());
    chains.forEach(chain -> chain.verify(store, progress));
    progress.phase("exporting", chains.stream().mapToLong(chain -> chain.part().held()).sum());
    DumpExport export = new DumpExport(request.filter, out, clock.millis(), progress);
    try {
      chains.forEach(chain -> chain.read(store, export::take));
      export.out.flush();
    } catch (IOException | UncheckedIOException e) {
      throw new KeyJournalException("cannot write the dump: " + Causes.describe(e), e);
    }
    export.steps.report();
    return new Result(
        export.items,
        export.expired,
        export.rejected,
        List.copyOf(export.rejectedKeys),
        export.rejected > 0 || chosen.partial());
  }

  private void take(SnapshotEntry item) {
    steps.step();
    Key key = item.copyKey();
    if (!filter.matches(key)) {
      return;
    }
    if (item.deadline().hasPassed(now)) {
      expired++;
    } else if (isOneWord(key)) {
      write(key, item);
      items++;
    } else if (++rejected <= NAMED_REJECTS) {
      rejectedKeys.add(KeyName.of(key));
    }
  }

  /** Any other key would be read as more arguments, or as another command. */
  private static boolean isOneWord(Key key) {
    for (byte next : key.bytes()) {
      if (next == ' ' || next == '\r' || next == '\n' || next == 0) {
        return false;
      }
    }
    return true;
  }

  private void write(Key key, SnapshotEntry item) {
    long expiry =
        item.deadline().isNever() ? 0 : Math.min(Integer.MAX_VALUE, item.expiresAt() / 1000);
    String numbers =
        " " + Integer.toUnsignedString(item.flags()) + " " + expiry + " " + item.valueLength();
    try {
      out.write(ADD);
      out.write(key.bytes());
      out.write(numbers.getBytes(US_ASCII));
      out.write(CRLF);
      out.write(item.valueBuffer(), item.valueOffset(), item.valueLength());
      out.write(CRLF);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
