package io.keyjournal.sink.restore;

import io.keyjournal.core.KeyFilter;
import io.keyjournal.core.Server;
import io.keyjournal.core.operation.BadInputException;
import io.keyjournal.sink.store.SnapshotId;
import io.keyjournal.wire.placement.Placement;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What to put back, and where.
 *
 * @param snapshot empty for each server's latest snapshot that is not cold
 * @param servers the snapshot's servers whose items to restore; empty for all
 * @param map new addresses for some of the snapshot's servers
 * @param placement another pool to spread all the items over
 * @param acceptGaps go on where the journal cannot vouch, honouring all that it does know
 * @param asTaken put back everything that has not expired, whatever has happened to it since
 * @param ignorePurge the job id of a purge to undo
 * @param rate the most requests to send in a second over all servers; 0 for no limit
 * @param firstTried when an attempt began that was cut short: only its snapshots tell what to take
 *     back
 */
public record RestoreRequest(
    Optional<SnapshotId> snapshot,
    List<Server> servers,
    KeyFilter filter,
    Map<Server, Server> map,
    Optional<Placement> placement,
    boolean acceptGaps,
    boolean asTaken,
    boolean dryRun,
    Optional<String> ignorePurge,
    long rate,
    Optional<Instant> firstTried) {

  public RestoreRequest {
    servers = List.copyOf(servers);
    map = Map.copyOf(map);
    if (placement.isPresent() && !map.isEmpty()) {
      throw new BadInputException("a restore can map servers or rehash onto a pool, but not both");
    }
    if (ignorePurge.filter(String::isBlank).isPresent()) {
      throw new BadInputException("--ignore-purge needs the id of a purge job");
    }
  }

  public static Builder builder() {
    return new Builder();
  }

  /** Starts from the defaults: everything, from the latest good snapshots, to its own server. */
  public static final class Builder {
    private Optional<SnapshotId> snapshot = Optional.empty();
    private List<Server> servers = List.of();
    private KeyFilter filter = KeyFilter.ALL;
    private Map<Server, Server> map = Map.of();
    private Optional<Placement> placement = Optional.empty();
    private boolean acceptGaps;
    private boolean asTaken;
    private boolean dryRun;
    private Optional<String> ignorePurge = Optional.empty();
    private long rate;
    private Optional<Instant> firstTried = Optional.empty();

    private Builder() {}

    public Builder snapshot(SnapshotId snapshot) {
      this.snapshot = Optional.of(snapshot);
      return this;
    }

    public Builder servers(List<Server> servers) {
      this.servers = servers;
      return this;
    }

    public Builder filter(KeyFilter filter) {
      this.filter = filter;
      return this;
    }

    public Builder map(Map<Server, Server> map) {
      this.map = map;
      return this;
    }

    public Builder placement(Placement placement) {
      this.placement = Optional.of(placement);
      return this;
    }

    public Builder acceptGaps(boolean acceptGaps) {
      this.acceptGaps = acceptGaps;
      return this;
    }

    public Builder asTaken(boolean asTaken) {
      this.asTaken = asTaken;
      return this;
    }

    public Builder dryRun(boolean dryRun) {
      this.dryRun = dryRun;
      return this;
    }

    public Builder ignorePurge(String ignorePurge) {
      this.ignorePurge = Optional.of(ignorePurge);
      return this;
    }

    public Builder rate(long rate) {
      this.rate = rate;
      return this;
    }

    public Builder firstTried(Instant firstTried) {
      this.firstTried = Optional.of(firstTried);
      return this;
    }

    public RestoreRequest build() {
      return new RestoreRequest(
          snapshot,
          servers,
          filter,
          map,
          placement,
          acceptGaps,
          asTaken,
          dryRun,
          ignorePurge,
          rate,
          firstTried);
    }
  }
}
