package io.keyjournal.sink.store.file;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.luben.zstd.util.Native;
import io.keyjournal.core.operation.Causes;
import io.keyjournal.core.operation.KeyJournalException;
import java.util.HexFormat;
import java.util.zip.CRC32;

/**
 * The two kinds of Avro container. A key record is the start of an entry record, so one encoding
 * serves both. They are written and read here, not by Avro's library, which takes a good part of a
 * second to start and cannot compress blocks in parallel.
 */
enum ContainerFormat {
  ENTRIES(
      ".avro",
      "Entry",
      """
      ,{"name":"flags","type":"long"},{"name":"value","type":"bytes"},\
      {"name":"server","type":"string"}"""),

  /** Lets an increment or a restore go through the keys without reading the values. */
  KEYS(".keys.avro", "EntryKey", "");

  static final int SYNC_LENGTH = 16;

  private static final String SCHEMA =
      """
      {"type":"record","name":"%s","namespace":"io.keyjournal.snapshot.v1","fields":[\
      {"name":"kind","type":{"type":"enum","name":"Kind",\
      "symbols":["ITEM","TOMBSTONE","DEADLINE"]}},\
      {"name":"key","type":"bytes"},\
      {"name":"expiresAt","type":["null",{"type":"long","logicalType":"timestamp-millis"}]},\
      {"name":"cas","type":"long"}%s]}""";

  private final String suffix;
  private final String schema;

  ContainerFormat(String suffix, String name, String moreFields) {
    this.suffix = suffix;
    schema = SCHEMA.replace("\"%s\"", '"' + name + '"').replace("%s", moreFields);
  }

  static ContainerFormat of(String file) {
    return file.endsWith(KEYS.suffix) ? KEYS : ENTRIES;
  }

  String suffix() {
    return suffix;
  }

  /** A container's header, up to its sync marker. */
  AvroBuffer header() {
    AvroBuffer header = new AvroBuffer(1024);
    header.writeFixed(new byte[] {'O', 'b', 'j', 1}, 0, 4);
    header.writeLong(2);
    for (String text : new String[] {"avro.schema", schema, "avro.codec", "zstandard"}) {
      byte[] bytes = text.getBytes(UTF_8);
      header.writeBytes(bytes, 0, bytes.length);
    }
    header.writeLong(0);
    return header;
  }

  static String checksum(CRC32 crc) {
    return "crc32:" + HexFormat.of().toHexDigits((int) crc.getValue());
  }

  /**
   * Unpacks zstd's native code into the temporary directory. Call it before any zstd class, since
   * one that fails to initialise stays broken.
   */
  static void loadCodec() {
    try {
      Native.load();
    } catch (LinkageError e) {
      throw new KeyJournalException(
          "cannot load zstd through %s, which must have room and allow programs to run: %s"
              .formatted(System.getProperty("java.io.tmpdir"), Causes.describe(e)),
          e);
    }
  }
}
