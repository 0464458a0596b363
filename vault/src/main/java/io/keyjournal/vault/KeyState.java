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
import io.keyjournal.schemas.Notice;
import io.keyjournal.schemas.Observation;
import io.keyjournal.wire.Item;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Stream;
import java.util.zip.CRC32C;

/**
 * What the vault knows of one key, and how each event changes that. Only a write that has the last
 * word gives a key a value: the one on its server, or if that has lost it, the writer's {@link
 * Offer}.
 */
final class KeyState {
  enum State {
    /** The vault has the value, which it withholds while a call is under way. */
    PROTECTED,
    /** The value is to be read from the server, or to come from its writer. */
    PENDING,
    /** A server may hold a value that nothing vouches for. */
    UNPROTECTED,
    GONE
  }

  /** Finds what a call's writer has offered. */
  @FunctionalInterface
  interface Offers {
    Optional<Offer> find(Key key, String intent);
  }

  /** A touch is journaled after it lands, so it may follow the deadline that it moved. */
  private static final long EXPIRY_GRACE_MILLIS = 10_000;

  private static final long FIRST_RETRY_MILLIS = 250;
  private static final int MAX_RETRY_DOUBLINGS = 7;
  static final long LONGEST_RETRY_MILLIS = FIRST_RETRY_MILLIS << MAX_RETRY_DOUBLINGS;

  /**
   * How often a writer's offer is looked for, about twice a second. That counts only the time in
   * which the vault runs and hears from Kafka, and so takes offers.
   */
  private static final int LOOKS_FOR_OFFER = 20;

  final Key key;
  final OpenIntents intents;
  final ServerCopies copies;
  State state = State.GONE;
  String server = "";
  Deadline deadline = Deadline.NEVER;
  long digest;
  int retries;

  /** While it is there, the value is withheld whatever the state. */
  Optional<PurgeHold> hold = Optional.empty();

  /** The stored value should be compared with the server's. */
  private boolean questioned;

  /** A crawl saw a later write, so the stored value counts only if the server still shows it. */
  private boolean suspect;

  /** An outranked set may have landed last, so whatever the server holds is to be stored. */
  private boolean replaceable;

  /** The digest of what a call without an outcome may have left on the server. */
  private OptionalLong presumed = OptionalLong.empty();

  /** The call whose offer is the value if the server has lost the key. */
  Optional<String> fallback = Optional.empty();

  private final Offers offers;

  KeyState(Key key, List<OpenIntents.Call> intents, List<ServerCopies.Copy> copies, Offers offers) {
    this.offers = offers;
    this.key = key;
    this.intents = new OpenIntents(intents);
    this.copies = new ServerCopies(copies);
  }

  /** Applies an event that concerns this key. {@code on} is its server, by our name for it. */
  void apply(Event event, String on, long now) {
    if (event instanceof Marker.Purge purge) {
      withhold(purge.job(), now);
      return;
    }
    if (hold.filter(held -> outdatesWithheld(event, held)).isPresent()) {
      strike();
    }
    switch (Effect.of(event)) {
      case SUSPENDS -> {
        intents.begin((Intent) event, on, now);
        // So that a flush of that server finds the row.
        server = state == State.GONE ? on : server;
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
      case UNKNOWN -> doubtAll();
      case MOVES, NONE -> {}
    }
  }

  private void withhold(String job, long now) {
    hold = Optional.of(hold.orElseGet(() -> PurgeHold.from(now)).with(job, intents.all()));
    if (intents.isEmpty() && (state == State.GONE || state == State.UNPROTECTED)) {
      strike();
    }
  }

  /** Whether no cancel could make the withheld value the right one after this event. */
  private static boolean outdatesWithheld(Event event, PurgeHold held) {
    return switch (Effect.of(event)) {
      case OVERWRITES ->
          event instanceof Command write
              && write.certain()
              && !held.calls().contains(write.intent());
      case DELETES, WILL_DELETE -> true;
      case CONFIRMS -> event instanceof Observation.Unpurged;
      // A gap goes through doubtAll.
      case SUSPENDS, RESUMES, RETIMES, LOSES, MAY_DELETE, UNKNOWN, MOVES, NONE -> false;
    };
  }

  /** Lets the purges that withhold the value take effect. */
  private void strike() {
    hold.ifPresent(
        held -> {
          // A write that was under way could be read before the purge gets to it.
          intents.replaceAll(held::struck);
          fallback = Optional.empty();
          presumed = OptionalLong.empty();
          // What a repair has put back since must not count, so the server is not asked.
          state = State.GONE;
        });
    hold = Optional.empty();
  }

  /** Follows the key to its new home, whose flushes end it from now on. */
  void moveTo(String home, long now) {
    copies
        .on(server)
        .filter(copy -> !copy.stale())
        .ifPresent(copy -> copies.written(home, deadline, copy.size(), false, now));
    copies.forget(server);
    server = home;
  }

  /** Drops a withheld value, or serves it again if every purge that marked it is cancelled. */
  void endPurge(Notice.PurgeEnd end) {
    if (hold.filter(held -> held.jobs().contains(end.job())).isEmpty()) {
      return;
    }
    if (end instanceof Notice.PurgeDone) {
      strike();
    } else {
      hold = hold.flatMap(held -> held.without(end.job()));
    }
  }

  private void write(Command command, String on, long now) {
    Optional<OpenIntents.Call> call = intents.find(command.intent());
    if (call.isPresent() && !command.certain()) {
      intents.leaveOpen(command.intent());
      questioned |= !call.get().outranked();
      return;
    }
    if (call.isEmpty()) {
      intents.overtake(any -> true);
    }
    if (!command.intent().isEmpty() && !intents.answer(command.intent(), command.certain())) {
      if (command.certain()) {
        // If the later call did not reach this server, what this one wrote there is stale too.
        boolean stale =
            call.isPresent() && copies.on(on).filter(ServerCopies.Copy::stale).isPresent();
        copies.written(on, command.deadline(), command.size(), stale, now);
      }
      call.ifPresentOrElse(
          own -> allowForOutranked(own, own.wasReplacedAfter(command)), this::readAgain);
    } else if (command.certain()) {
      copies.outdateAll();
      copies.written(on, command.deadline(), command.size(), false, now);
      deadline = Effect.deadlineAfter(command, state == State.GONE ? null : deadline);
      state = State.PENDING;
      server = on;
      retries = 0;
      // An update's offer was worked out from a value that another call may have changed since.
      fallback =
          call.filter(
                  own ->
                      !own.overtaken() && !(own.overlapped() && command instanceof Command.Update))
              .map(OpenIntents.Call::id);
      if (!intents.isEmpty()) {
        call.ifPresent(this::rankAbove);
      }
    } else {
      distrust();
    }
  }

  /**
   * Settles what a write with the last word means for the earlier calls that are still open. Their
   * writers may have been killed, which must not cost this write its protection.
   */
  private void rankAbove(OpenIntents.Call last) {
    boolean isPlainSet = plainSetOf(last).isPresent();
    intents.replace(
        earlier ->
            last.announcedAt() - earlier.announcedAt() >= OpenIntents.RACE_MILLIS
                || (isPlainSet
                    && offers
                        .find(key, earlier.id())
                        .filter(offer -> !offer.conditional())
                        .isPresent()));
    if (!isPlainSet) {
      intents.overtake(OpenIntents.Call::outranked);
    }
  }

  /** Of two sets that overlap, the later one's value will do if the server cannot say. */
  private void allowForOutranked(OpenIntents.Call call, boolean replaced) {
    if (replaced || plainSetOf(call).isPresent()) {
      replaceable = true;
      questioned = true;
    } else {
      readAgain();
    }
  }

  private Optional<Offer> offerOf(OpenIntents.Call call) {
    return call.overtaken() ? Optional.empty() : offers.find(key, call.id());
  }

  private Optional<Offer> plainSetOf(OpenIntents.Call call) {
    return offerOf(call).filter(offer -> !offer.conditional());
  }

  private void delete(Event event, String on) {
    if (event instanceof Command late
        && intents.find(late.intent()).filter(call -> call.wasReplacedAfter(late)).isPresent()) {
      intents.answer(late.intent(), late.certain());
      return;
    }
    // The outcome of a write that this has undone may be yet to come.
    intents.overtake(any -> true);
    fallback = Optional.empty();
    if (event instanceof Command command) {
      deleteByCommand(command, on);
      return;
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
      boolean isGuardedAgain =
          seen instanceof Observation.Unpurged back
              && back.journaled()
              && copies.on(on).filter(ServerCopies.Copy::stale).isEmpty();
      state = isGuardedAgain ? State.PENDING : State.UNPROTECTED;
      server = on;
      deadline = seen.deadline();
    } else if (state == State.PROTECTED && !(seen instanceof Observation.Seen)) {
      server = on;
      copies.written(on, seen.deadline(), seen.size(), false, now);
      questioned = true;
    } else if (state == State.PROTECTED && on.equals(server)) {
      // A crawl may see a repair before the journal has it, and that has the stored value's size.
      suspect |=
          copies
              .on(on)
              .filter(copy -> copy.isOlderThan(seen) && copy.size() != seen.size())
              .isPresent();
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
      doubtAll();
    }
  }

  /** Neither the stored value nor an offered one counts any more. */
  void doubtAll() {
    strike();
    intents.overtake(any -> true);
    readAgain();
  }

  /** Keeps the key protected only if its server still has it. */
  private void readAgain() {
    fallback = Optional.empty();
    if (state == State.PROTECTED) {
      state = State.PENDING;
      retries = 0;
    }
  }

  private void distrust() {
    fallback = Optional.empty();
    presumed = OptionalLong.empty();
    if (state != State.GONE) {
      state = State.UNPROTECTED;
    }
  }

  boolean needsReading() {
    return state == State.PENDING
        || (state == State.PROTECTED && questioned)
        || presumed.isPresent();
  }

  /** Takes what the server holds, and tells whether that is a value to store. */
  boolean found(Item item, Run run) {
    questioned = false;
    fallback = Optional.empty();
    long itemDigest = digestOf(item);
    boolean isPresumed = presumed.equals(OptionalLong.of(itemDigest));
    boolean isNew =
        state == State.PENDING || (state == State.PROTECTED && replaceable) || isPresumed;
    if (isPresumed) {
      copies.outdateAllBut(server);
    }
    if (!isNew && (state != State.PROTECTED || itemDigest != digest)) {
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
    if ((state == State.PENDING && !expectsOffer()) || suspect) {
      state = State.GONE;
    }
  }

  /** The call whose writer may yet offer the value, as it does after an outage of the sink. */
  Optional<String> awaitedOffer() {
    return fallback.filter(id -> state == State.PENDING && id.startsWith(Intent.WRITE_ID_PREFIX));
  }

  /**
   * The calls that have ended since this was loaded, but for one whose offer may just be coming.
   */
  Stream<String> spentOffers() {
    return intents.ended().stream().filter(id -> !awaitedOffer().equals(Optional.of(id)));
  }

  private boolean expectsOffer() {
    return awaitedOffer().isPresent() && retries < LOOKS_FOR_OFFER;
  }

  void unreachable() {
    if (suspect) {
      readAgain();
    }
  }

  /** After a reading that found nothing: the offered value to store, if there is one. */
  Optional<Item> fallBack() {
    Optional<Item> offered = fallback.flatMap(id -> offers.find(key, id)).map(Offer::item);
    offered.ifPresent(
        item -> {
          state = State.PROTECTED;
          digest = digestOf(item);
          deadline = presumed.isPresent() ? item.deadline() : deadline;
          retries = 0;
          copies.outdateAllBut(server);
        });
    return offered;
  }

  private static long digestOf(Item item) {
    CRC32C crc = new CRC32C();
    crc.update(item.buffer(), item.offset(), item.size());
    return crc.getValue() << Integer.SIZE | Integer.toUnsignedLong(item.flags() ^ item.size());
  }

  /** Lets time pass. Every event that was journaled before this moment has been applied. */
  void age(long moment) {
    if (hold.filter(
            held ->
                moment >= held.until()
                    || intents.all().stream()
                        .anyMatch(
                            call -> call.lapsesAt() <= moment && isAcknowledgedSince(held, call)))
        .isPresent()) {
      strike();
    }
    for (OpenIntents.Call unanswered : intents.lapse(moment)) {
      if (state == State.PROTECTED
          && unanswered.isUnacknowledged(offers.find(key, unanswered.id()))) {
        // The stored value stands, unless the server shows that the write landed.
        replaceable = true;
        questioned = true;
      } else if (unanswered.outranked()) {
        allowForOutranked(unanswered, unanswered.replaced());
      } else {
        offerOf(unanswered).ifPresentOrElse(offer -> presume(unanswered, offer), this::distrust);
      }
    }
    if (deadline.hasPassed(moment - EXPIRY_GRACE_MILLIS)) {
      state = State.GONE;
    }

    copies.forgetExpired(moment);
    retries = hasWorkLeft() ? retries + 1 : 0;
  }

  /**
   * Settles a write without a certain outcome by what its server holds. If that has lost the key, a
   * set counts as made. Any other write counts as not made if its client was told of a failure.
   */
  private void presume(OpenIntents.Call call, Offer offer) {
    if (!call.server().equals(server)) {
      distrust();
      server = call.server();
    }
    presumed = OptionalLong.of(digestOf(offer.item()));
    if (!offer.conditional()) {
      fallback = Optional.of(call.id());
    } else if (!call.answered()) {
      fallback = Optional.empty();
      suspect = true;
    }
  }

  private boolean isAcknowledgedSince(PurgeHold held, OpenIntents.Call call) {
    return !held.calls().contains(call.id()) && !call.isUnacknowledged(offers.find(key, call.id()));
  }

  private boolean hasWorkLeft() {
    return state == State.PENDING || !copies.stale().isEmpty();
  }

  /** When the key next needs {@link #age}, if no event comes. */
  long dueAt(long now) {
    long due = Math.min(intents.firstLapse(), hold.map(PurgeHold::until).orElse(Long.MAX_VALUE));
    if (state != State.GONE && !deadline.isNever()) {
      due = Math.min(due, deadline.epochMillis() + EXPIRY_GRACE_MILLIS);
    }
    int doublings = expectsOffer() ? 0 : Math.min(retries, MAX_RETRY_DOUBLINGS);
    long retry = now + (FIRST_RETRY_MILLIS << doublings);
    return hasWorkLeft() ? Math.min(due, retry) : due;
  }

  boolean isForgettable() {
    return state == State.GONE && hold.isEmpty() && intents.isEmpty() && copies.stale().isEmpty();
  }
}
