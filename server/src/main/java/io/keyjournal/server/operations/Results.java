package io.keyjournal.server.operations;

import io.keyjournal.api.Keyed;
import io.keyjournal.api.Location;
import io.keyjournal.api.Restored;
import io.keyjournal.api.SnapshotList;
import io.keyjournal.api.Taken;
import io.keyjournal.api.UnreachableServer;
import io.keyjournal.api.Verified;
import io.keyjournal.core.Unreachable;
import io.keyjournal.sink.restore.RestoreResult;
import io.keyjournal.sink.snapshot.SnapshotResult;
import io.keyjournal.sink.store.Listing;
import io.keyjournal.sink.store.Manifest;
import io.keyjournal.sink.store.Part;
import io.keyjournal.sink.store.SnapshotId;
import io.keyjournal.sink.verify.VerifyResult;
import io.keyjournal.wire.Locate;
import java.util.Collection;
import java.util.List;

/** Turns what the operations return into the API's records. */
public final class Results {
  private Results() {}

  static Taken of(SnapshotResult result) {
    return new Taken(
        result.id().text(),
        result.items(),
        result.vanished(),
        result.bytes(),
        result.incremental(),
        result.snapshot().parent().map(SnapshotId::text).orElse(null),
        unreachable(result.unreachable()),
        result.notes(),
        result.partial());
  }

  static Restored of(RestoreResult result) {
    return new Restored(
        result.restored(),
        result.present(),
        result.expired(),
        result.superseded(),
        result.unexplained(),
        result.rejected(),
        result.takenBack(),
        result.evicted(),
        result.dryRun(),
        result.sources().stream().map(Results::source).toList(),
        result.rejections().stream().map(Results::rejection).toList(),
        unreachable(result.unreachable()),
        result.notes(),
        result.partial());
  }

  private static Restored.Source source(RestoreResult.Source source) {
    return new Restored.Source(
        source.server().name(),
        source.snapshot().text(),
        source.takenAt(),
        source.age().toSeconds(),
        source.partial());
  }

  private static Restored.Rejection rejection(RestoreResult.Rejection item) {
    return new Restored.Rejection(
        Keyed.text(item.key()), Keyed.base64(item.key()), item.server().name(), item.reason());
  }

  static Verified of(VerifyResult result) {
    return new Verified(texts(result.whole()), damaged(result.damaged()), result.bytes());
  }

  static SnapshotList of(String store, Listing listing) {
    return new SnapshotList(
        store,
        listing.newestFirst().stream().map(Results::snapshot).toList(),
        damaged(listing.damaged()));
  }

  private static SnapshotList.Snapshot snapshot(Manifest snapshot) {
    return new SnapshotList.Snapshot(
        snapshot.id().text(),
        snapshot.startedAt(),
        snapshot.finishedAt(),
        snapshot.parent().map(SnapshotId::text).orElse(null),
        snapshot.items(),
        snapshot.bytes(),
        texts(snapshot.filter().match()),
        texts(snapshot.filter().exclude()),
        snapshot.fence().isPresent(),
        snapshot.partial(),
        snapshot.cold(),
        snapshot.parts().stream().map(Results::share).toList(),
        unreachable(snapshot.unreachable()));
  }

  private static SnapshotList.Share share(Part part) {
    return new SnapshotList.Share(
        part.server().name(), part.contents().items(), part.held(), part.bytes(), part.cold());
  }

  private static List<SnapshotList.Damaged> damaged(List<Listing.Damaged> damaged) {
    return damaged.stream().map(d -> new SnapshotList.Damaged(d.id().text(), d.reason())).toList();
  }

  static Location of(Locate.Result result) {
    return new Location(
        result.found().stream().map(Results::copy).toList(),
        unreachable(result.unreachable()),
        result.isPartial());
  }

  private static Location.Copy copy(Locate.Copy copy) {
    return new Location.Copy(
        copy.server().name(),
        copy.ttl(),
        copy.deadline().instant().orElse(null),
        copy.size(),
        copy.flags());
  }

  public static List<UnreachableServer> unreachable(List<Unreachable> servers) {
    return servers.stream().map(s -> new UnreachableServer(s.server().name(), s.reason())).toList();
  }

  /** For globs, servers and ids, which read back from their text. */
  public static List<String> texts(Collection<?> values) {
    return values.stream().map(Object::toString).toList();
  }
}
