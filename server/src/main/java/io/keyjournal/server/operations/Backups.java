package io.keyjournal.server.operations;

import io.keyjournal.api.JobRequest;
import io.keyjournal.api.Restored;
import io.keyjournal.api.SnapshotList;
import io.keyjournal.api.Taken;
import io.keyjournal.api.Verified;
import io.keyjournal.config.Config;
import io.keyjournal.core.operation.Progress;
import io.keyjournal.journal.Journal;
import io.keyjournal.sink.restore.Restorer;
import io.keyjournal.sink.site.Site;
import io.keyjournal.sink.site.Writers;
import io.keyjournal.sink.snapshot.KeyLister;
import io.keyjournal.sink.snapshot.SnapshotRequest;
import io.keyjournal.sink.snapshot.Snapshotter;
import io.keyjournal.sink.store.SnapshotId;
import io.keyjournal.sink.store.SnapshotStore;
import io.keyjournal.sink.store.Stores;
import io.keyjournal.sink.verify.Verifier;
import java.net.URI;
import java.time.Clock;
import java.time.Instant;
import java.util.Optional;

/** The operations on a configuration's store. Closing it closes the store, not the journal. */
public final class Backups implements AutoCloseable {
  private final Config config;
  private final Site site;
  private final SnapshotStore store;

  /** Reaches nothing yet. */
  public Backups(Config config, Optional<Journal> journal, SnapshotStore store) {
    this.config = config;
    this.store = store;
    site =
        new Site(
            config.pool(),
            config.memcached(),
            journal,
            config.journaledWriters() ? Writers.JOURNALED : Writers.MIXED,
            config.aliases(),
            Clock.systemUTC());
  }

  /** Opens the configured store, with the S3 settings that its own text leaves open. */
  public static Optional<SnapshotStore> openStore(Config config) {
    Config.Store settings = config.store();
    if (settings.location().isEmpty()) {
      return Optional.empty();
    }
    String text = settings.location().get().reveal();
    if (text.regionMatches(true, 0, "s3://", 0, 5)) {
      text = withParameter(text, "endpoint", settings.s3Endpoint().map(URI::toString));
      text = withParameter(text, "region", settings.s3Region());
    } else if (text.regionMatches(true, 0, "jdbc:sqlite:", 0, 12)) {
      NativeLibraries.loadSqlite();
    }
    return Optional.of(Stores.open(text));
  }

  private static String withParameter(String url, String name, Optional<String> value) {
    if (value.isEmpty() || url.matches(".*[?&]" + name + "=.*")) {
      return url;
    }
    return url + (url.contains("?") ? "&" : "?") + name + "=" + value.get();
  }

  public SnapshotStore store() {
    return store;
  }

  public SnapshotList list() {
    return Results.of(store.location(), store.list().of(config.pool()));
  }

  /**
   * Takes a snapshot of every configured server.
   *
   * @param id if that snapshot exists, it is the result
   * @param index lists the keys of a server that forbids crawls
   */
  public Taken snapshot(
      JobRequest.Snapshot request,
      Optional<SnapshotId> id,
      Optional<KeyLister> index,
      Progress progress) {
    SnapshotRequest wanted = Requests.snapshot(request, config.requireServers(), id);
    return Results.of(new Snapshotter(site, store, index).run(wanted, progress));
  }

  /** A rerun says when it was first tried. */
  public Restored restore(
      JobRequest.Restore request, Optional<Instant> firstTried, Progress progress) {
    Restorer restorer = new Restorer(site, store, config.servers());
    return Results.of(restorer.run(Requests.restore(request, firstTried, config), progress));
  }

  /** Damage is no exception: see {@link Verified#failure}. */
  public Verified verify(JobRequest.Verify request, Progress progress) {
    return Results.of(
        new Verifier(store).run(config.pool(), Requests.id(request.snapshot()), progress));
  }

  @Override
  public void close() {
    store.close();
  }
}
