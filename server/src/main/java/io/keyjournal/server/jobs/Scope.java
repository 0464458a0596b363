package io.keyjournal.server.jobs;

import io.keyjournal.api.JobRequest;
import io.keyjournal.api.SnapshotList;
import io.keyjournal.api.UnreachableServer;
import io.keyjournal.config.Config;
import io.keyjournal.core.KeyFilter;
import io.keyjournal.core.Printable;
import io.keyjournal.core.Server;
import io.keyjournal.core.ServerDirectory;
import io.keyjournal.core.operation.BadInputException;
import io.keyjournal.server.operations.Requests;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Holds a job to the configured servers, so that no request can point the service elsewhere. */
public final class Scope {
  private final Config config;
  private final ServerDirectory directory;

  public Scope(Config config) {
    this.config = config;
    directory = config.directory();
  }

  /** Refuses a request that is malformed, or that would reach a server that is not configured. */
  public void check(JobRequest request) {
    if (request instanceof JobRequest.Purge purge) {
      KeyFilter.parse(purge.match(), purge.exclude());
    } else if (request instanceof JobRequest.Reconcile reconcile) {
      servers(reconcile.server());
    } else if (request instanceof JobRequest.Snapshot snapshot) {
      Requests.snapshot(snapshot, config.servers(), Optional.empty());
    } else if (request instanceof JobRequest.Verify verify) {
      Requests.id(verify.snapshot());
    } else if (request instanceof JobRequest.Restore restore) {
      checkRestore(restore);
    }
  }

  private void checkRestore(JobRequest.Restore restore) {
    restore.map().values().forEach(this::requireTarget);
    if (restore.rehash() != null) {
      restore.rehash().servers().forEach(this::requireTarget);
    } else {
      restore.server().stream()
          .filter(name -> !isMapped(restore, name))
          .forEach(name -> servers(List.of(name)));
    }
    Requests.restore(restore, Optional.empty(), config);
  }

  /** By spelling alone: a name that merely resolves to one of ours now may not when it is used. */
  private void requireTarget(String name) {
    Server target = Server.parse(name);
    if (!config.servers().contains(target)
        && !config.aliases().containsKey(target)
        && !config.schedules().restoreMap().containsValue(target)) {
      throw notOurs(name);
    }
  }

  /** The configured servers that some spellings mean; all of them for none. */
  public List<Server> servers(List<String> names) {
    return names.isEmpty()
        ? config.servers()
        : names.stream()
            .map(name -> directory.find(name).orElseThrow(() -> notOurs(name)))
            .distinct()
            .toList();
  }

  /**
   * Leaves the servers that the store still has, and the configuration no longer, out of a restore.
   */
  public JobRequest.Restore withoutRetired(JobRequest.Restore restore, SnapshotList store) {
    List<String> stored =
        store.snapshots().stream()
            .filter(
                snapshot -> restore.snapshot() == null || snapshot.id().equals(restore.snapshot()))
            .flatMap(
                snapshot ->
                    Stream.concat(
                        snapshot.servers().stream().map(SnapshotList.Share::server),
                        snapshot.unreachable().stream().map(UnreachableServer::server)))
            .distinct()
            .toList();
    List<String> current =
        stored.stream()
            .filter(name -> isMapped(restore, name) || directory.find(name).isPresent())
            .toList();
    if (restore.rehash() != null || !restore.server().isEmpty() || current.equals(stored)) {
      return restore;
    }
    if (current.isEmpty()) {
      throw new BadInputException(
          "the store has only servers that are not configured, "
              + stored
              + ": give 'map' or 'rehash'");
    }
    return restore.withServers(current);
  }

  private static boolean isMapped(JobRequest.Restore restore, String name) {
    return restore.map().keySet().stream().map(Server::parse).anyMatch(Server.parse(name)::equals);
  }

  private static BadInputException notOurs(String name) {
    return new BadInputException(
        "the server '" + Printable.of(name) + "' is not in this service's configuration");
  }
}
