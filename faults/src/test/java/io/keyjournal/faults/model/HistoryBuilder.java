package io.keyjournal.faults.model;

import io.keyjournal.faults.model.HistoryEntry.Delivery;
import io.keyjournal.faults.model.HistoryEntry.Fault;
import io.keyjournal.faults.model.HistoryEntry.FaultKind;
import io.keyjournal.faults.model.HistoryEntry.Op;
import io.keyjournal.faults.model.HistoryEntry.Outcome;
import io.keyjournal.faults.model.HistoryEntry.Read;
import io.keyjournal.faults.model.HistoryEntry.Restore;
import io.keyjournal.faults.model.HistoryEntry.Source;
import io.keyjournal.faults.model.HistoryEntry.VaultAnswer;
import io.keyjournal.faults.model.HistoryEntry.Write;
import io.keyjournal.faults.model.Promise.Violation;
import java.util.ArrayList;
import java.util.List;

/** A history of one key, told in seconds. Each call takes a millisecond. */
final class HistoryBuilder {
  private final List<HistoryEntry> notes = new ArrayList<>();
  private final String key;

  HistoryBuilder(String key) {
    this.key = key;
  }

  /** A set of version {@code at}, which the journal has at once. */
  HistoryBuilder set(int at, int ttl) {
    return call(Op.SET, at, ttl, at);
  }

  HistoryBuilder delete(int at) {
    return call(Op.DELETE, at, 0, at);
  }

  HistoryBuilder call(Op op, int at, int ttl, int journaledAt) {
    String client = "app" + at;
    long start = at * 1000L;
    return with(new Write(at, client, op, key, ttl, start, start + 1, Outcome.APPLIED))
        .with(new Delivery(client, start + 2, journaledAt * 1000L + 3));
  }

  HistoryBuilder plain(Op op, int at) {
    return with(
        new Write(at, Write.PLAIN, op, key, 0, at * 1000L, at * 1000L + 1, Outcome.APPLIED));
  }

  HistoryBuilder kill(int at) {
    return with(new Fault(FaultKind.KILL, KeyFamily.serverOf(key), at * 1000L, at * 1000L + 1));
  }

  HistoryBuilder flood(int from, int to) {
    return with(new Fault(FaultKind.FLOOD, KeyFamily.serverOf(key), from * 1000L, to * 1000L));
  }

  HistoryBuilder vaultHas(int at, int version, Span expiry) {
    return with(
        new Read(Source.VAULT, key, at * 1000L, at * 1000L + 1, new Version(version, 0), expiry));
  }

  HistoryBuilder misses(int at, Source source) {
    return with(new Read(source, key, at * 1000L, at * 1000L + 1, null, null));
  }

  HistoryBuilder restore(int from, int to) {
    return restore(from, to, Restore.Ending.WHOLE);
  }

  HistoryBuilder restore(int from, int to, Restore.Ending ending, String... notes) {
    return with(
        new Restore(
            "job",
            from * 1000L,
            to * 1000L,
            KeyFamily.SERVERS,
            ending,
            1,
            List.of(notes),
            null,
            false));
  }

  HistoryBuilder refill(int at, String server, Restore.Ending ending) {
    return with(
        new Restore(
            "job",
            at * 1000L,
            at * 1000L + 500,
            List.of(server),
            ending,
            1,
            List.of(),
            null,
            true));
  }

  /** A purge of every key, which takes half a second. */
  HistoryBuilder purge(int at, Outcome outcome) {
    return with(
        new Write(-at, Write.PURGE, Op.DELETE, "*", 0, at * 1000L, at * 1000L + 500, outcome));
  }

  HistoryBuilder undo(int at, int purge) {
    return with(
        new Restore(
            "job",
            at * 1000L,
            at * 1000L + 500,
            KeyFamily.SERVERS,
            Restore.Ending.WHOLE,
            1,
            List.of(),
            (long) -purge,
            false));
  }

  HistoryBuilder snapshotHas(int at, int version) {
    return with(
        new Read(
            Source.SNAPSHOT, key, at * 1000L, at * 1000L + 1, new Version(version, 0), Span.NEVER));
  }

  HistoryBuilder fault(FaultKind kind, String target, int from, int to) {
    return with(new Fault(kind, target, from * 1000L, to * 1000L));
  }

  /** A call whose app had the vault's answer just before. */
  HistoryBuilder withSinkUp(Op op, int at) {
    return with(new VaultAnswer("app" + at, at * 1000L - 20, at * 1000L - 10, true))
        .call(op, at, 0, at);
  }

  HistoryBuilder appGets(int at, int version) {
    return with(
        new Read(Source.LIBRARY, key, at * 1000L, at * 1000L + 1, new Version(version, 0), null));
  }

  HistoryBuilder sees(int at, int version) {
    return sees(at, new Version(version, 0), null);
  }

  HistoryBuilder sees(int at, Version version, Span expiry) {
    return with(new Read(Source.SERVER, key, at * 1000L, at * 1000L + 1, version, expiry));
  }

  HistoryBuilder misses(int at) {
    return misses(at, Source.SERVER);
  }

  HistoryBuilder with(HistoryEntry note) {
    notes.add(note);
    return this;
  }

  RunHistory history() {
    return new RunHistory(notes);
  }

  List<Promise> broken() {
    return Checker.check(history()).violations().stream().map(Violation::promise).toList();
  }
}
