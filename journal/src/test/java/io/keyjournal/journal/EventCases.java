package io.keyjournal.journal;

import static io.keyjournal.journal.EventCases.Verdict.MAY_BE_DELETED;
import static io.keyjournal.journal.EventCases.Verdict.OUTDATED;
import static io.keyjournal.journal.EventCases.Verdict.STANDS;
import static io.keyjournal.journal.EventCases.Verdict.SUSPENDED;
import static io.keyjournal.journal.EventCases.Verdict.UNKNOWN;

import io.keyjournal.core.Deadline;
import io.keyjournal.core.Glob;
import io.keyjournal.core.Key;
import io.keyjournal.core.KeyFilter;
import io.keyjournal.core.Run;
import io.keyjournal.schemas.Command;
import io.keyjournal.schemas.Event;
import io.keyjournal.schemas.Intent;
import io.keyjournal.schemas.LossCause;
import io.keyjournal.schemas.Marker;
import io.keyjournal.schemas.Observation;
import java.util.List;
import java.util.function.Function;

/**
 * The table of cases that every reader of the journal must pass. In each, an app has stored a value
 * for {@link #TTL} seconds and the reader has taken it in. The server then loses it unnoticed, so
 * that the reader has only the case's events to go by.
 */
public final class EventCases {
  public static final int TTL = 3600;

  /** What the events say of the value. Each reader's test states what it does about each. */
  public enum Verdict {
    /** It is still the key's value. */
    STANDS,
    /** It was deleted or overwritten. */
    OUTDATED,
    /** A guarded call on it has begun, and may have ended it. */
    SUSPENDED,
    /** A client that does not journal may have deleted it. */
    MAY_BE_DELETED,
    /** Events that may concern it are missing. */
    UNKNOWN
  }

  /**
   * The value that a case is about. Its reader must want no key that starts with {@code other:}.
   *
   * @param otherServer another server of the pool
   * @param now later than the write, and than the reader's copy
   */
  public record Subject(Key key, String server, String otherServer, Run run, int size, long now) {
    public Deadline in(int seconds) {
      return Deadline.ofTtl(seconds, now);
    }

    private Event set(String on, boolean certain) {
      return new Command.Set(key, on, in(TTL), size + 1, certain, "", now, "app");
    }

    private Event update() {
      return new Command.Update(key, server, Deadline.NEVER, -1, true, "", now, "app");
    }

    private Event touch(int ttl, boolean certain) {
      return new Command.Touch(key, server, in(ttl), certain, now, "app");
    }

    private Event delete(String on, boolean certain, String intent) {
      return new Command.Delete(key, on, certain, intent, now, "app");
    }

    private Event announce(String id) {
      return new Intent.Announced(id, key, server, now, "app");
    }

    private Event withdraw(String id) {
      return new Intent.Withdrawn(id, key, server, now, "app");
    }

    private Event lost(LossCause cause) {
      return new Observation.Lost(key, server, in(TTL), size, run, 0, cause, now, "index");
    }

    private Event purge(KeyFilter keys) {
      return new Marker.Purge("purge-1", keys, now, "index");
    }

    private Event flush(String of) {
      return new Marker.Flush(of, now, now, "app");
    }

    private Event gap(KeyFilter keys) {
      return new Marker.Gap("a full buffer", keys, 1, now, now, "app");
    }

    private KeyFilter itsKey() {
      return KeyFilter.of(Glob.quote(key.toString()));
    }
  }

  /**
   * One row.
   *
   * @param ttl the seconds that a value which stands has left, from the subject's {@code now}
   */
  public record Case(String name, Verdict verdict, int ttl, Function<Subject, List<Event>> events) {
    Case(String name, Verdict verdict, Function<Subject, List<Event>> events) {
      this(name, verdict, TTL, events);
    }

    @Override
    public String toString() {
      return name;
    }
  }

  private static final KeyFilter OTHERS = KeyFilter.of("other:*");

  private EventCases() {}

  public static List<Case> all() {
    return List.of(
        new Case("nothing", STANDS, s -> List.of()),
        new Case("a set", OUTDATED, s -> List.of(s.set(s.server, true))),
        new Case("a set that timed out", OUTDATED, s -> List.of(s.set(s.server, false))),
        new Case("a set on another server", OUTDATED, s -> List.of(s.set(s.otherServer, true))),
        new Case("an update", OUTDATED, s -> List.of(s.update())),
        new Case("a delete", OUTDATED, s -> List.of(s.delete(s.server, true, ""))),
        new Case(
            "a delete that reached no server", OUTDATED, s -> List.of(s.delete("", false, ""))),
        new Case(
            "a late touch",
            OUTDATED,
            s -> List.of(s.delete(s.server, true, ""), s.touch(600, true))),
        new Case("a longer touch", STANDS, 7200, s -> List.of(s.touch(7200, true))),
        new Case("a shorter touch", STANDS, 600, s -> List.of(s.touch(600, true))),
        new Case("a longer touch in doubt", STANDS, s -> List.of(s.touch(7200, false))),
        new Case("a shorter touch in doubt", STANDS, 600, s -> List.of(s.touch(600, false))),
        new Case("an intent", SUSPENDED, s -> List.of(s.announce("i-1"))),
        new Case("a withdrawn intent", STANDS, s -> List.of(s.announce("i-1"), s.withdraw("i-1"))),
        new Case(
            "one of two intents withdrawn",
            SUSPENDED,
            s -> List.of(s.announce("i-1"), s.announce("i-2"), s.withdraw("i-2"))),
        new Case(
            "an announced delete",
            OUTDATED,
            s -> List.of(s.announce("i-1"), s.delete(s.server, true, "i-1"))),
        new Case("an eviction", STANDS, s -> List.of(s.lost(LossCause.EVICTED))),
        new Case(
            "an eviction, then a delete",
            OUTDATED,
            s -> List.of(s.lost(LossCause.EVICTED), s.delete(s.server, true, ""))),
        new Case(
            "a loss of unknown cause", MAY_BE_DELETED, s -> List.of(s.lost(LossCause.UNKNOWN))),
        new Case(
            "a restart",
            STANDS,
            s -> List.of(new Marker.Wipe(s.server, LossCause.RESTART, s.run, s.now, "index"))),
        new Case("a purge", OUTDATED, s -> List.of(s.lost(LossCause.EVICTED), s.purge(s.itsKey()))),
        new Case("a purge of other keys", STANDS, s -> List.of(s.purge(OTHERS))),
        new Case("a flush", OUTDATED, s -> List.of(s.flush(s.server))),
        new Case("a flush of another server", STANDS, s -> List.of(s.flush(s.otherServer))),
        new Case("a gap", UNKNOWN, s -> List.of(s.gap(KeyFilter.ALL))),
        new Case("a gap in other keys", STANDS, s -> List.of(s.gap(OTHERS))));
  }
}
