package io.keyjournal.api;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import io.keyjournal.core.operation.BadInputException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What a job is to do. Every field but a purge's {@code match} may be left out. */
@JsonTypeInfo(
    use = JsonTypeInfo.Id.NAME,
    include = JsonTypeInfo.As.EXISTING_PROPERTY,
    property = "type")
@JsonSubTypes({
  @JsonSubTypes.Type(name = "purge", value = JobRequest.Purge.class),
  @JsonSubTypes.Type(name = "reconcile", value = JobRequest.Reconcile.class),
  @JsonSubTypes.Type(name = "snapshot", value = JobRequest.Snapshot.class),
  @JsonSubTypes.Type(name = "restore", value = JobRequest.Restore.class),
  @JsonSubTypes.Type(name = "verify", value = JobRequest.Verify.class)
})
public sealed interface JobRequest {
  @JsonProperty(access = JsonProperty.Access.READ_ONLY)
  JobType type();

  /**
   * Deletes every matching key.
   *
   * @param max refuse if more keys than this match
   * @param rate the most deletes a second; 0 for no limit
   * @param force take guarded keys too
   */
  record Purge(
      List<String> match,
      List<String> exclude,
      @Nullable Instant writtenAfter,
      @Nullable String source,
      @Nullable Long max,
      int rate,
      boolean force)
      implements JobRequest {
    public Purge {
      match = Fields.list("match", match);
      exclude = Fields.list("exclude", exclude);
      Fields.notNegative("max", requireNonNullElse(max, 0L));
      Fields.notNegative("rate", rate);
      if (match.isEmpty()) {
        throw new BadInputException("a purge needs 'match'; * matches every key");
      }
    }

    @Override
    public JobType type() {
      return JobType.PURGE;
    }
  }

  /**
   * Compares the index with the servers.
   *
   * @param server which; all if empty
   */
  record Reconcile(List<String> server) implements JobRequest {
    public Reconcile {
      server = Fields.list("server", server);
    }

    @Override
    public JobType type() {
      return JobType.RECONCILE;
    }
  }

  /**
   * Takes a snapshot of every server.
   *
   * @param rate the most items a second; 0 for no limit
   */
  record Snapshot(List<String> match, List<String> exclude, boolean incremental, int rate)
      implements JobRequest {
    public Snapshot {
      match = Fields.list("match", match);
      exclude = Fields.list("exclude", exclude);
      Fields.notNegative("rate", rate);
    }

    @Override
    public JobType type() {
      return JobType.SNAPSHOT;
    }
  }

  /**
   * Puts items back.
   *
   * @param snapshot by default, each server's latest that is not cold
   * @param server whose items; all if empty
   * @param map for a server of the snapshot, the one to put its items on
   * @param ignorePurge a purge job whose deletes are undone
   * @param rate the most items a second; 0 for no limit
   */
  record Restore(
      @Nullable String snapshot,
      List<String> server,
      List<String> match,
      List<String> exclude,
      Map<String, String> map,
      @Nullable Rehash rehash,
      @Nullable String ignorePurge,
      boolean acceptGaps,
      boolean asTaken,
      boolean dryRun,
      int rate)
      implements JobRequest {
    public Restore {
      server = Fields.list("server", server);
      match = Fields.list("match", match);
      exclude = Fields.list("exclude", exclude);
      map = Fields.map("map", map);

      Fields.notNegative("rate", rate);
    }

    public Restore withServers(List<String> servers) {
      return new Restore(
          snapshot,
          servers,
          match,
          exclude,
          map,
          rehash,
          ignorePurge,
          acceptGaps,
          asTaken,
          dryRun,
          rate);
    }

    @Override
    public JobType type() {
      return JobType.RESTORE;
    }
  }

  /**
   * Spreads a restore over a pool of another size.
   *
   * @param locator the name of the Xmemcached locator that the apps use
   * @param servers in the apps' order and spelling; by default the configured ones
   */
  record Rehash(String locator, List<String> servers) {
    public Rehash {
      if (locator == null) {
        throw new BadInputException("'locator' is required");
      }
      servers = Fields.list("servers", servers);
    }
  }

  /**
   * Checks every byte.
   *
   * @param snapshot by default, every snapshot of the pool
   */
  record Verify(@Nullable String snapshot) implements JobRequest {
    @Override
    public JobType type() {
      return JobType.VERIFY;
    }
  }
}
