package io.keyjournal.replication.mirror;

import io.keyjournal.core.Server;
import io.keyjournal.core.operation.UnavailableException;
import io.keyjournal.core.thread.Parallel;
import io.keyjournal.wire.RateLimit;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** All of a mirror's lanes, which take each step side by side. */
final class Lanes implements AutoCloseable {
  private final Map<Server, Lane> bySource = new LinkedHashMap<>();

  Lanes(MirrorRequest request, Tally tally) {
    RateLimit rate = RateLimit.perSecond(request.rate());
    request
        .standbys()
        .forEach(
            (source, standby) ->
                bySource.put(source, new Lane(source, standby, request, rate, tally)));
  }

  long size() {
    return Parallel.map(bySource.values(), Lane::size).stream().mapToLong(Long::longValue).sum();
  }

  void each(Consumer<Lane> step) {
    Parallel.forEach(bySource.values(), step);
  }

  List<String> problems() {
    return bySource.values().stream().flatMap(lane -> lane.problem().stream()).toList();
  }

  List<String> shortfalls() {
    return bySource.values().stream().flatMap(lane -> lane.shortfall().stream()).toList();
  }

  Optional<MirrorStoppedException> stop() {
    return bySource.values().stream().flatMap(lane -> lane.stop().stream()).findFirst();
  }

  void appUses(Server server) {
    bySource.values().forEach(lane -> lane.appUses(server));
  }

  /** If not one lane works from the start, the addresses are more likely wrong than all down. */
  void requireOneWorking() {
    List<String> problems = problems();
    if (problems.size() == bySource.size()) {
      throw new UnavailableException(problems.get(0));
    }
  }

  @Override
  public void close() {
    bySource.values().forEach(Lane::close);
  }
}
