package io.keyjournal.index.entry;

import io.keyjournal.core.KeyFilter;
import io.keyjournal.index.entry.IndexEntry.State;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * Which entries a question is about. A null leaves that part open.
 *
 * @param server any spelling of a configured server
 * @param writtenAfter Unix milliseconds; like {@code source}, it selects only journaled values
 */
public record EntrySelection(
    KeyFilter filter,
    @Nullable State state,
    @Nullable String server,
    @Nullable Long writtenAfter,
    @Nullable String source) {

  /** The live entries of the matching keys. */
  public static EntrySelection of(KeyFilter filter) {
    return new EntrySelection(filter, State.LIVE, null, null, null);
  }

  public static EntrySelection of(String glob) {
    return of(KeyFilter.of(glob));
  }

  public EntrySelection withState(@Nullable State wanted) {
    return new EntrySelection(filter, wanted, server, writtenAfter, source);
  }

  public EntrySelection withServer(@Nullable String wanted) {
    return new EntrySelection(filter, state, wanted, writtenAfter, source);
  }

  public EntrySelection withWrittenAfter(@Nullable Instant time) {
    return new EntrySelection(
        filter, state, server, time == null ? null : time.toEpochMilli(), source);
  }

  public EntrySelection withSource(@Nullable String wanted) {
    return new EntrySelection(filter, state, server, writtenAfter, wanted);
  }

  /** Whether an entry passes everything but the filter, which needs only its key. */
  public boolean admits(IndexEntry entry) {
    return (state == null || state == entry.state())
        && (server == null || server.equals(entry.server()))
        && (writtenAfter == null || (entry.journaled() && entry.writtenAt() > writtenAfter))
        && (source == null || (entry.journaled() && source.equals(entry.source())));
  }
}
