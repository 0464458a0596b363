package io.keyjournal.sink.store.file;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.keyjournal.core.Deadline;
import io.keyjournal.core.Server;
import io.keyjournal.sink.store.Contents;
import io.keyjournal.sink.store.PartWriter;
import io.keyjournal.sink.store.SnapshotEntry;
import java.io.IOException;
import java.util.List;

/** Encodes one server's entries into their container, and their keys into a second one. */
final class FilePartWriter implements PartWriter {
  /** A smaller part is read so quickly that a file of its keys would gain nothing. */
  private static final long KEYS_WORTH_FROM = 4L << 20;

  private final Blobs blobs;
  private final byte[] server;
  private final ContainerWriter entries;
  private final ContainerWriter keys;
  private final Contents.Counter counter = new Contents.Counter();

  FilePartWriter(Blobs blobs, String stem, Server server) {
    this.blobs = blobs;
    this.server = server.name().getBytes(UTF_8);
    entries = new ContainerWriter(blobs, stem, ContainerFormat.ENTRIES);
    keys = new ContainerWriter(blobs, stem, ContainerFormat.KEYS);
  }

  @Override
  public void write(SnapshotEntry entry) {
    AvroBuffer out = entries.record();
    int start = out.size();
    out.writeLong(entry.kind().code());
    out.writeBytes(entry.keyBuffer(), entry.keyOffset(), entry.keyLength());
    if (entry.expiresAt() == Deadline.NEVER.epochMillis()) {
      out.writeLong(0);
    } else {
      out.writeLong(1);
      out.writeLong(entry.expiresAt());
    }
    out.writeLong(entry.cas());
    keys.record().writeFixed(out.array(), start, out.size() - start);
    out.writeLong(Integer.toUnsignedLong(entry.flags()));
    out.writeBytes(entry.valueBuffer(), entry.valueOffset(), entry.valueLength());
    out.writeBytes(server, 0, server.length);
    counter.count(entry);
    try {
      entries.endRecord();
      keys.endRecord();
    } catch (IOException e) {
      throw FileSnapshotStore.failure("write to", blobs, e);
    }
  }

  @Override
  public Contents finish() {
    try {
      Contents.Piece whole = entries.finish();
      return counter.in(
          whole.bytes() < KEYS_WORTH_FROM ? List.of(whole) : List.of(whole, keys.finish()));
    } catch (IOException e) {
      throw FileSnapshotStore.failure("write to", blobs, e);
    }
  }

  @Override
  public void close() {
    try (entries) {
      keys.close();
    } catch (IOException e) {
      // Closing the snapshot's writer removes every file that its manifest does not name.
    }
  }
}
