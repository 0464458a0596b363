package io.keyjournal.sink.store;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.keyjournal.core.Deadline;
import io.keyjournal.core.KeyFilter;
import io.keyjournal.core.Pool;
import io.keyjournal.core.Run;
import io.keyjournal.core.Server;
import io.keyjournal.core.SnapshotId;
import io.keyjournal.core.operation.Progress;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;

/** Snapshots written straight into a store, and entries that can be compared. */
public final class Samples {
  public static final Server A = Server.parse("a:11211");
  public static final Server B = Server.parse("b:11211");
  public static final Instant START = Instant.parse("2030-01-01T00:00:00Z");

  /** An entry as a value. Its text has a character for each byte. */
  public record Row(
      SnapshotEntry.Kind kind, String key, String value, int flags, long expiresAt, long cas) {
    public static Row item(String key, String value) {
      return item(key, value, 0, Deadline.NEVER.epochMillis());
    }

    public static Row item(String key, String value, int flags, long expiresAt) {
      return new Row(SnapshotEntry.Kind.ITEM, key, value, flags, expiresAt, 0);
    }

    public static Row tombstone(String key) {
      return new Row(SnapshotEntry.Kind.TOMBSTONE, key, "", 0, Deadline.NEVER.epochMillis(), 0);
    }

    public static Row of(SnapshotEntry entry) {
      return new Row(
          entry.kind(),
          new String(entry.copyKey().bytes(), ISO_8859_1),
          new String(entry.copyValue(), ISO_8859_1),
          entry.flags(),
          entry.expiresAt(),
          entry.cas());
    }

    /** A view into the middle of a buffer, as a real entry is. */
    SnapshotEntry entry() {
      byte[] buffer = ("<" + key + value + ">").getBytes(ISO_8859_1);
      return new SnapshotEntry()
          .start(kind, buffer, 1, key.length())
          .value(buffer, 1 + key.length(), value.length())
          .flags(flags)
          .expiresAt(expiresAt)
          .cas(cas);
    }
  }

  private Samples() {}

  /** Items that do not compress. */
  public static List<Row> noise(int count, int size) {
    Random random = new Random(count);
    byte[] value = new byte[size];
    List<Row> rows = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      random.nextBytes(value);
      rows.add(Row.item("noise:" + i, new String(value, ISO_8859_1)));
    }
    return rows;
  }

  public static Part write(SnapshotWriter draft, Server server, List<Row> rows) {
    try (PartWriter writer = draft.part(server)) {
      rows.forEach(row -> writer.write(row.entry()));
      return new Part(server, new Run(1, 1), 0, rows.size(), false, false, writer.finish());
    }
  }

  /** Snapshot {@code sN} is taken N hours after the start. */
  public static SnapshotId id(int number) {
    return new SnapshotId("s" + number);
  }

  public static Manifest manifest(
      int number, KeyFilter filter, Optional<SnapshotId> parent, List<Part> parts) {
    Instant at = START.plus(Duration.ofHours(number));
    return new Manifest(
        id(number),
        Pool.DEFAULT,
        at,
        at,
        filter,
        Optional.empty(),
        parent,
        false,
        parts,
        List.of());
  }

  public static Manifest full(int number, Part... parts) {
    return manifest(number, KeyFilter.ALL, Optional.empty(), List.of(parts));
  }

  public static Manifest take(SnapshotStore store, int number, List<Row> rows) {
    return take(store, number, Optional.empty(), rows);
  }

  public static Manifest take(
      SnapshotStore store, int number, Optional<SnapshotId> parent, List<Row> rows) {
    try (SnapshotWriter draft = store.begin(id(number))) {
      Manifest manifest = manifest(number, KeyFilter.ALL, parent, List.of(write(draft, A, rows)));
      assertThat(draft.commit(manifest)).isTrue();
      return manifest;
    }
  }

  public static List<Row> read(SnapshotStore store, Manifest manifest) {
    List<Row> rows = new ArrayList<>();
    for (Part part : manifest.parts()) {
      store.verify(manifest, part, Progress.NONE);
      store.read(manifest, part, entry -> rows.add(Row.of(entry)));
    }
    return rows;
  }

  public static List<String> ids(SnapshotStore store) {
    return store.list().snapshots().stream().map(snapshot -> snapshot.id().text()).toList();
  }
}
