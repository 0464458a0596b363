package io.keyjournal.server.operations;

import io.keyjournal.api.JobRequest;
import io.keyjournal.config.Config;
import io.keyjournal.core.KeyFilter;
import io.keyjournal.core.Server;
import io.keyjournal.sink.restore.RestoreRequest;
import io.keyjournal.sink.snapshot.SnapshotRequest;
import io.keyjournal.sink.store.SnapshotId;
import io.keyjournal.wire.placement.Locator;
import io.keyjournal.wire.placement.Placement;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Turns the API's requests into those of the operations, refusing whatever is malformed. */
public final class Requests {
  private Requests() {}

  public static SnapshotRequest snapshot(
      JobRequest.Snapshot request, List<Server> servers, Optional<SnapshotId> id) {
    return new SnapshotRequest(
        servers,
        KeyFilter.parse(request.match(), request.exclude()),
        request.incremental(),
        id,
        request.rate());
  }

  public static RestoreRequest restore(
      JobRequest.Restore request, Optional<Instant> firstTried, Config config) {
    Map<Server, Server> map = new LinkedHashMap<>();
    request.map().forEach((from, to) -> map.put(Server.parse(from), Server.parse(to)));
    return new RestoreRequest(
        id(request.snapshot()),
        servers(request.server()),
        KeyFilter.parse(request.match(), request.exclude()),
        map,
        Optional.ofNullable(request.rehash()).map(rehash -> placement(rehash, config)),
        request.acceptGaps(),
        request.asTaken(),
        request.dryRun(),
        Optional.ofNullable(request.ignorePurge()),
        request.rate(),
        firstTried);
  }

  private static Placement placement(JobRequest.Rehash rehash, Config config) {
    return Locator.named(rehash.locator())
        .on(rehash.servers().isEmpty() ? config.requireServers() : servers(rehash.servers()));
  }

  public static Optional<SnapshotId> id(@Nullable String text) {
    return Optional.ofNullable(text).map(SnapshotId::new);
  }

  private static List<Server> servers(List<String> names) {
    return names.stream().map(Server::parse).distinct().toList();
  }
}
