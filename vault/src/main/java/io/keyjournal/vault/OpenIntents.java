package io.keyjournal.vault;

import io.keyjournal.schemas.Intent;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * The guarded calls on one key that have begun and whose end is not certain, in journal order.
 *
 * <p>A call is journaled before it starts, but its outcome may come at any time after. So the order
 * of the intents tells which call was later, and the order of the outcomes tells nothing.
 */
final class OpenIntents {
  /** How long a call may take before its app is presumed dead. */
  static final long LIFETIME_MILLIS = 60_000;

  /**
   * One call.
   *
   * @param server where it was about to go
   * @param outranked a later call or a purge has settled what the key should be
   * @param answered an outcome came, but an uncertain one
   * @param overlapped another call was open at the same time
   * @param overtaken something may have ended or replaced its value since, so its offer is void
   */
  record Call(
      String id,
      String server,
      long lapsesAt,
      boolean outranked,
      boolean answered,
      boolean overlapped,
      boolean overtaken) {
    Call {
      // Version 1 of the tables had none.
      server = Objects.requireNonNullElse(server, "");
    }

    /**
     * Whether it is a write that no client was told has succeeded, given what was offered for it.
     */
    boolean isUnacknowledged(Optional<Offer> offer) {
      return id.startsWith(Intent.WRITE_ID_PREFIX) && offer.map(Offer::conditional).orElse(true);
    }

    Call outrank() {
      return new Call(id, server, lapsesAt, true, answered, overlapped, overtaken);
    }

    Call answer() {
      return new Call(id, server, lapsesAt, outranked, true, overlapped, overtaken);
    }

    Call overlap() {
      return new Call(id, server, lapsesAt, outranked, answered, true, overtaken);
    }

    Call overtake() {
      return new Call(id, server, lapsesAt, outranked, answered, overlapped, true);
    }
  }

  private final List<Call> open;
  private final List<String> ended = new ArrayList<>();

  OpenIntents(List<Call> open) {
    this.open = new ArrayList<>(open);
  }

  List<Call> all() {
    return open;
  }

  boolean isEmpty() {
    return open.isEmpty();
  }

  boolean areAllAnswered() {
    return open.stream().allMatch(Call::answered);
  }

  /** The ids of the calls that have ended since this was loaded. */
  List<String> ended() {
    return ended;
  }

  Optional<Call> find(String id) {
    return open.stream().filter(intent -> intent.id.equals(id)).findFirst();
  }

  boolean has(String id) {
    return find(id).isPresent();
  }

  void begin(String id, String server, long now) {
    if (!has(id)) {
      open.replaceAll(Call::overlap);
      open.add(new Call(id, server, now + LIFETIME_MILLIS, false, false, !open.isEmpty(), false));
    }
  }

  void withdraw(String id) {
    if (open.removeIf(intent -> intent.id.equals(id))) {
      ended.add(id);
    }
  }

  /** Notes that a write's outcome is unknown. That settles nothing, as it may yet be withdrawn. */
  void leaveOpen(String id) {
    open.replaceAll(intent -> intent.id.equals(id) ? intent.answer() : intent);
  }

  /** Takes a call's outcome, and tells whether that call has the last word so far. */
  boolean answer(String id, boolean certain) {
    Optional<Call> call = find(id);
    if (call.isEmpty()) {
      return false;
    }
    open.subList(0, open.indexOf(call.get())).replaceAll(Call::outrank);
    if (certain) {
      withdraw(id);
    } else {
      leaveOpen(id);
    }
    return !call.get().outranked;
  }

  void outrankAll() {
    open.replaceAll(Call::outrank);
  }

  void overtake(Predicate<Call> which) {
    open.replaceAll(intent -> which.test(intent) ? intent.overtake() : intent);
  }

  long firstLapse() {
    return open.stream().mapToLong(Call::lapsesAt).min().orElse(Long.MAX_VALUE);
  }

  /** Gives up on the calls that are overdue, and returns them. */
  List<Call> lapse(long now) {
    List<Call> overdue = open.stream().filter(intent -> intent.lapsesAt <= now).toList();
    overdue.forEach(intent -> answer(intent.id, true));
    return overdue;
  }
}
