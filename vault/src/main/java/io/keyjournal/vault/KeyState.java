package io.keyjournal.vault;

import io.keyjournal.core.Deadline;
import io.keyjournal.core.Key;
import io.keyjournal.core.Run;
import io.keyjournal.journal.Effect;
import io.keyjournal.schemas.Command;
import io.keyjournal.schemas.Event;
import io.keyjournal.schemas.Intent;
import io.keyjournal.schemas.LossCause;
import io.keyjournal.schemas.Marker;
import io.keyjournal.schemas.Observation;
import io.keyjournal.wire.Item;
import java.util.List;
import java.util.zip.CRC32C;

/**
 * What the vault knows of one key, and how each event changes that. Only a write that has the last
 * word makes a key pending, and only a pending key gets a value.
 */
final class KeyState {
  enum State {
    /** The vault has the value, which it withholds while a call is under way. */
    PROTECTED,
    /** The value is to be read from the server. */
    PENDING,
    /** A server may hold a value that nothing vouches for. */
    UNPROTECTED,
    GONE
  }

  /** A touch is journaled after it lands, so it may follow the deadline that it moved. */
  private static final long EXPIRY_GRACE_MILLIS = 10_000;

  private static final long FIRST_RETRY_MILLIS = 250;
  private static final int MAX_RETRY_DOUBLINGS = 7;
  static final long LONGEST_RETRY_MILLIS = FIRST_RETRY_MILLIS << MAX_RETRY_DOUBLINGS;

  final Key key;
  final OpenIntents intents;
  final ServerCopies copies;
  State state = State.GONE;
  String server = "";
  Deadline deadline = Deadline.NEVER;
  long digest;
  int retries;

  /** The stored value should be compared with the server's. */
  private boolean questioned;

  /** A crawl saw a later write, so the stored value counts only if the server still shows it. */
  private boolean suspect;

  KeyState(Key key, List<OpenIntents.Call> intents, List<ServerCopies.Copy> copies) {
    this.key = key;
    this.intents = new OpenIntents(intents);
    this.copies = new ServerCopies(copies);
  }

  /** Applies an event that concerns this key. {@code on} is its server, by our name for it. */
  void apply(Event event, String on, long now) {
    switch (Effect.of(event)) {
      case SUSPENDS -> {
        intents.begin(((Intent) event).id(), now);
        copies.expect(on, now);
      }
      case RESUMES -> intents.withdraw(((Intent) event).id());
      case OVERWRITES -> write((Command) event, on, now);
      case RETIMES -> {
        deadline = Effect.deadlineAfter((Command) event, deadline);
        // Touches and writes of two apps may be journaled out of order, so the server is asked too.
        questioned = true;
      }
      // A delayed flush gets here only if it has struck by now.
      case DELETES, WILL_DELETE -> delete(event, on);
      case CONFIRMS -> observe((Observation) event, on, now);
      // An eviction that nobody saw has no known cause either, and the guard is there for those.
      case LOSES, MAY_DELETE -> lose(event, on);
      case UNKNOWN -> readAgain();
      case NONE -> {}
    }
  }

  private void write(Command command, String on, long now) {
    boolean wasAnnounced = intents.has(command.intent());
    boolean decides =
        command.intent().isEmpty() || intents.answer(command.intent(), command.certain());
    if (!decides) {
      if (command.certain()) {
        // If the later call did not reach this server, what this one wrote there is stale too.
        boolean stale = wasAnnounced && copies.on(on).filter(ServerCopies.Copy::stale).isPresent();
        copies.written(on, command.deadline(), command.size(), stale, now);
      }
      readAgain();
    } else if (command.certain()) {
      copies.outdateAll();
      copies.written(on, command.deadline(), command.size(), false, now);
      deadline = Effect.deadlineAfter(command, state == State.GONE ? null : deadline);
      state = State.PENDING;
      server = on;
      retries = 0;
    } else {
      distrust();
    }
  }

  private void delete(Event event, String on) {
    if (event instanceof Command command) {
      deleteByCommand(command, on);
      return;
    }
    if (event instanceof Marker.Purge) {
      // A write that is under way could be read before the purge gets to it.
      intents.outrankAll();
    }
    // What a repair has put back since must not count, so the server is not asked.
    state = State.GONE;
  }

  private void deleteByCommand(Command command, String on) {
    if (command.certain()) {
      copies.forget(on);
    }
    // Without an intent to rank it by, a delete wins.
    if (!intents.has(command.intent()) || intents.answer(command.intent(), command.certain())) {
      copies.outdateAll();
      state = State.GONE;
      retries = 0;
    } else {
      readAgain();
    }
  }

  private void observe(Observation seen, String on, long now) {
    if (state == State.GONE || state == State.UNPROTECTED) {
      state = State.UNPROTECTED;
      server = on;
      deadline = seen.deadline();
    } else if (state == State.PROTECTED && !(seen instanceof Observation.Seen)) {
      server = on;
      copies.written(on, seen.deadline(), seen.size(), false, now);
      questioned = true;
    } else if (state == State.PROTECTED && on.equals(server)) {
      suspect |= copies.on(on).filter(copy -> copy.isOlderThan(seen)).isPresent();
      questioned = true;
    }
  }

  /** The server no longer holds the key, which is just what a protected value is kept for. */
  private void lose(Event event, String on) {
    if (state == State.UNPROTECTED && on.equals(server)) {
      state = State.GONE;
    }
    // Whoever flushes a server by hand means to end its sessions.
    if (event instanceof Marker.Wipe wipe && wipe.cause() == LossCause.FLUSH) {
      readAgain();
    }
  }

  /** Keeps the key protected only if its server still has it. */
  void readAgain() {
    if (state == State.PROTECTED) {
      state = State.PENDING;
      retries = 0;
    }
  }

  private void distrust() {
    if (state != State.GONE) {
      state = State.UNPROTECTED;
    }
  }

  boolean needsReading() {
    return state == State.PENDING || (state == State.PROTECTED && questioned);
  }

  /** Takes what the server holds, and tells whether that is a value to store. */
  boolean found(Item item, Run run) {
    boolean isNew = state == State.PENDING;
    long itemDigest = digestOf(item);
    if (!isNew && itemDigest != digest) {
      // Either another client wrote it, or an event that is still to come will account for it.
      state = State.UNPROTECTED;
      deadline = item.deadline();
      return false;
    }
    // Each reading is rounded, and taking every one would let the deadline wander.
    if (!deadline.isCloseTo(item.deadline())) {
      deadline = item.deadline();
    }
    state = State.PROTECTED;
    digest = itemDigest;
    copies.read(server, run, item, false);
    return isNew;
  }

  void missed() {
    if (state == State.PENDING || suspect) {
      state = State.GONE;
    }
  }

  void unreachable() {
    if (suspect) {
      readAgain();
    }
  }

  private static long digestOf(Item item) {
    CRC32C crc = new CRC32C();
    crc.update(item.buffer(), item.offset(), item.size());
    return crc.getValue() << Integer.SIZE | Integer.toUnsignedLong(item.flags() ^ item.size());
  }

  /** Lets time pass. Every event that was journaled before this moment has been applied. */
  void age(long moment) {
    for (OpenIntents.Call unanswered : intents.lapse(moment)) {
      if (unanswered.outranked()) {
        readAgain();
      } else {
        distrust();
      }
    }
    if (deadline.hasPassed(moment - EXPIRY_GRACE_MILLIS)) {
      state = State.GONE;
    }
    copies.forgetExpired(moment);
    retries = hasWorkLeft() ? retries + 1 : 0;
  }

  private boolean hasWorkLeft() {
    return state == State.PENDING || !copies.stale().isEmpty();
  }

  /** When the key next needs {@link #age}, if no event comes. */
  long dueAt(long now) {
    long due = intents.firstLapse();
    if (state != State.GONE && !deadline.isNever()) {
      due = Math.min(due, deadline.epochMillis() + EXPIRY_GRACE_MILLIS);
    }
    long retry = now + (FIRST_RETRY_MILLIS << Math.min(retries, MAX_RETRY_DOUBLINGS));
    return hasWorkLeft() ? Math.min(due, retry) : due;
  }

  boolean isForgettable() {
    return state == State.GONE && intents.isEmpty() && copies.stale().isEmpty();
  }
}
