package io.keyjournal.faults.model;

import io.keyjournal.faults.model.HistoryEntry.Fault;
import io.keyjournal.faults.model.HistoryEntry.FaultKind;
import io.keyjournal.faults.model.HistoryEntry.Outcome;
import io.keyjournal.faults.model.HistoryEntry.Write;
import io.keyjournal.faults.model.Promise.Violation;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Checks that Kafka neither fails nor holds up an unguarded call, and hears of every call. */
public final class AppCallRule {
  /** What an app logs before an unchecked exception from the library. */
  public static final String THREW = "a cache call threw ";

  /** The writers' timeout for memcached. */
  public static final long TIMEOUT_MILLIS = 2000;

  /** Above the proxy's own 4 s, as its manual asks of clients. */
  public static final long PROXIED_TIMEOUT_MILLIS = 5000;

  /** So many calls by the other client show that the machine itself was not stalled. */
  private static final int SIGNS_OF_LIFE = 20;

  /** One client's events about one key. */
  public record Stream(String client, String key) {}

  private AppCallRule() {}

  /** SIGTERM makes the proxy deliver its events, unless Kafka is out. */
  static List<Violation> checkStops(RunHistory history) {
    return history.writes().stream()
        .filter(call -> call.outcome() == Outcome.APPLIED && call.app().equals(Write.PROXY))
        .filter(call -> history.deliveredAt(call) == HistoryEntry.NEVER)
        .filter(
            call ->
                history.killOf(call).filter(stop -> shouldDeliver(stop, call, history)).isPresent())
        .limit(1)
        .map(
            call ->
                Promise.APP_COMES_FIRST.brokenBy("the proxy stopped without delivering " + call))
        .toList();
  }

  private static boolean shouldDeliver(Fault stop, Write call, RunHistory history) {
    return stop.kind() == FaultKind.RESTART
        && call.end() < stop.start()
        && history.faults(call.start(), stop.end()).noneMatch(f -> f.keepsAppsFrom(Fault.KAFKA));
  }

  static List<Violation> check(RunHistory history) {
    return history.writes().stream()
        .filter(call -> call.isJournaled() && !call.hasGlob() && call.end() != HistoryEntry.NEVER)
        .filter(call -> !KeyFamily.of(call.key()).isGuarded() && !call.mayFailOver())
        .filter(call -> failed(call) || waitedForKafka(call, history))
        .filter(call -> hadItsServer(call, history))
        .limit(1)
        .map(call -> Promise.APP_COMES_FIRST.brokenBy("its server was well, yet " + call))
        .toList();
  }

  private static boolean failed(Write call) {
    return call.outcome() == Outcome.UNKNOWN && call.end() - call.start() < TIMEOUT_MILLIS;
  }

  private static boolean waitedForKafka(Write call, RunHistory history) {
    return call.end() - call.start() >= TIMEOUT_MILLIS
        && history.faults(call.start(), call.end()).anyMatch(f -> f.keepsAppsFrom(Fault.KAFKA))
        && history
                .answered(Write.PLAIN, KeyFamily.serverOf(call.key()))
                .subMap(call.start(), call.end())
                .size()
            >= SIGNS_OF_LIFE;
  }

  /** Whether nothing has harmed the client or its connection since that last worked. */
  private static boolean hadItsServer(Write call, RunHistory history) {
    String server = KeyFamily.serverOf(call.key());
    Optional<Write> worked =
        history
            .answered(call.app(), server)
            .headMap(call.start(), false)
            .descendingMap()
            .values()
            .stream()
            .filter(earlier -> earlier.end() < call.start() && sharesConnection(earlier))
            .findFirst();
    return worked.isPresent()
        && history
            .faults(worked.get().start(), call.end())
            .filter(fault -> fault.kind() != FaultKind.CLOCK_STEP)
            .noneMatch(fault -> fault.keepsAppsFrom(server) || fault.target().equals(call.app()));
  }

  /** Through the proxy, guarded keys have a connection of their own. */
  private static boolean sharesConnection(Write call) {
    return !call.hasGlob() && !KeyFamily.of(call.key()).isGuarded();
  }

  /**
   * Checks that each delivered write is in the journal, or counted in a gap.
   *
   * @param commands how many commands the journal has
   * @param declared how many events each client's gaps own up to
   */
  public static List<Violation> checkJournal(
      RunHistory history, Map<Stream, Long> commands, Map<String, Long> declared) {
    Map<Stream, Long> made = new HashMap<>();
    history.writes().stream()
        .filter(call -> call.outcome() == Outcome.APPLIED && !call.hasGlob())
        .filter(call -> history.deliveredAt(call) != HistoryEntry.NEVER)
        .forEach(call -> made.merge(new Stream(call.client(), call.key()), 1L, Long::sum));
    Map<String, Long> missing = new HashMap<>();
    made.forEach(
        (stream, count) ->
            missing.merge(
                stream.client, Math.max(0, count - commands.getOrDefault(stream, 0L)), Long::sum));
    List<Violation> violations = new ArrayList<>();
    missing.forEach(
        (client, count) -> {
          long owned = declared.getOrDefault(client, 0L);
          if (count > owned) {
            violations.add(
                Promise.APP_COMES_FIRST.brokenBy(
                    "the journal lacks %d events of %s, whose gaps declare %d"
                        .formatted(count, client, owned)));
          }
        });
    return violations;
  }
}
