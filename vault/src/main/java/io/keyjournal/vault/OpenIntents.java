package io.keyjournal.vault;

import java.util.ArrayList;
import java.util.List;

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
   * @param outranked a later call or a purge has settled what the key should be
   * @param answered an outcome came, but an uncertain one
   */
  record Call(String id, long lapsesAt, boolean outranked, boolean answered) {
    Call outrank() {
      return new Call(id, lapsesAt, true, answered);
    }
  }

  private final List<Call> open;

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

  boolean has(String id) {
    return open.stream().anyMatch(intent -> intent.id.equals(id));
  }

  void begin(String id, long now) {
    if (!has(id)) {
      open.add(new Call(id, now + LIFETIME_MILLIS, false, false));
    }
  }

  void withdraw(String id) {
    open.removeIf(intent -> intent.id.equals(id));
  }

  /** Takes a call's outcome, and tells whether that call has the last word so far. */
  boolean answer(String id, boolean certain) {
    for (int at = 0; at < open.size(); at++) {
      Call intent = open.get(at);
      if (intent.id.equals(id)) {
        open.subList(0, at).replaceAll(Call::outrank);
        if (certain) {
          open.remove(at);
        } else {
          open.set(at, new Call(id, intent.lapsesAt, intent.outranked, true));
        }
        return !intent.outranked;
      }
    }
    return false;
  }

  void outrankAll() {
    open.replaceAll(Call::outrank);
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
