package io.keyjournal.faults.model;

import io.keyjournal.faults.model.Note.Delivery;
import io.keyjournal.faults.model.Note.Fault;
import io.keyjournal.faults.model.Note.Harm;
import io.keyjournal.faults.model.Note.Op;
import io.keyjournal.faults.model.Note.Outcome;
import io.keyjournal.faults.model.Note.Read;
import io.keyjournal.faults.model.Note.Restore;
import io.keyjournal.faults.model.Note.Source;
import io.keyjournal.faults.model.Note.Write;
import java.util.ArrayList;
import java.util.List;

/** A history of one key, told in seconds. Each call takes a millisecond. */
final class Story {
  private final List<Note> notes = new ArrayList<>();
  private final String key;

  Story(String key) {
    this.key = key;
  }

  /** A set of version {@code at}, which the journal has at once. */
  Story set(int at, int ttl) {
    return call(Op.SET, at, ttl, at);
  }

  Story delete(int at) {
    return call(Op.DELETE, at, 0, at);
  }

  Story call(Op op, int at, int ttl, int journaledAt) {
    String client = "app" + at;
    long start = at * 1000L;
    return with(new Write(at, client, op, key, ttl, start, start + 1, Outcome.APPLIED))
        .with(new Delivery(client, start + 2, journaledAt * 1000L + 3));
  }

  Story plain(Op op, int at) {
    return with(
        new Write(at, Write.PLAIN, op, key, 0, at * 1000L, at * 1000L + 1, Outcome.APPLIED));
  }

  Story kill(int at) {
    return with(new Fault(Harm.KILL, Family.serverOf(key), at * 1000L, at * 1000L + 1));
  }

  Story flood(int from, int to) {
    return with(new Fault(Harm.FLOOD, Family.serverOf(key), from * 1000L, to * 1000L));
  }

  Story vaultHas(int at, int version, Span expiry) {
    return with(
        new Read(Source.VAULT, key, at * 1000L, at * 1000L + 1, new Version(version, 0), expiry));
  }

  Story misses(int at, Source source) {
    return with(new Read(source, key, at * 1000L, at * 1000L + 1, null, null));
  }

  Story restore(int from, int to) {
    return with(new Restore("job", from * 1000L, to * 1000L, true));
  }

  Story sees(int at, int version) {
    return sees(at, new Version(version, 0), null);
  }

  Story sees(int at, Version version, Span expiry) {
    return with(new Read(Source.SERVER, key, at * 1000L, at * 1000L + 1, version, expiry));
  }

  Story misses(int at) {
    return misses(at, Source.SERVER);
  }

  Story with(Note note) {
    notes.add(note);
    return this;
  }

  History history() {
    return new History(notes);
  }

  List<Promise> broken() {
    return Checker.check(history()).violations().stream().map(Violation::promise).toList();
  }
}
