package io.keyjournal.sink.store;

import io.keyjournal.core.Deadline;
import io.keyjournal.core.Key;
import java.util.Arrays;

/**
 * One record of a snapshot, as a view of someone else's buffers. Its owner fills it again for each
 * record, so a receiver copies what it wants to keep.
 */
public final class SnapshotEntry {
  /** The kinds of record. A full snapshot has only items. Every store keeps their codes. */
  public enum Kind {
    ITEM,
    /** The key is gone since the parent snapshot. Only the key counts. */
    TOMBSTONE,
    /** The parent's item has a new deadline. Only the key and the deadline count. */
    DEADLINE;

    @SuppressWarnings("EnumOrdinal") // Avro stores a symbol as its position.
    public int code() {
      return ordinal();
    }
  }

  private static final byte[] NOTHING = {};

  private Kind kind = Kind.ITEM;
  private byte[] keyBuffer = NOTHING;
  private int keyOffset;
  private int keyLength;
  private byte[] valueBuffer = NOTHING;
  private int valueOffset;
  private int valueLength;
  private int flags;
  private long expiresAt;
  private long cas;

  /** Starts a record: an empty value, no flags, no expiry and no CAS. */
  public SnapshotEntry start(Kind kind, byte[] buffer, int offset, int length) {
    this.kind = kind;
    keyBuffer = buffer;
    keyOffset = offset;
    keyLength = length;
    return value(NOTHING, 0, 0).flags(0).expiresAt(Deadline.NEVER.epochMillis()).cas(0);
  }

  public SnapshotEntry start(Kind kind, Key key) {
    return start(kind, key.bytes(), 0, key.length());
  }

  public SnapshotEntry value(byte[] buffer, int offset, int length) {
    valueBuffer = buffer;
    valueOffset = offset;
    valueLength = length;
    return this;
  }

  public Kind kind() {
    return kind;
  }

  public byte[] keyBuffer() {
    return keyBuffer;
  }

  public int keyOffset() {
    return keyOffset;
  }

  public int keyLength() {
    return keyLength;
  }

  public byte[] valueBuffer() {
    return valueBuffer;
  }

  public int valueOffset() {
    return valueOffset;
  }

  public int valueLength() {
    return valueLength;
  }

  public SnapshotEntry flags(int flags) {
    this.flags = flags;
    return this;
  }

  /** All 32 bits; memcached shows them unsigned. */
  public int flags() {
    return flags;
  }

  public SnapshotEntry expiresAt(long epochMillis) {
    expiresAt = epochMillis;
    return this;
  }

  /** As {@link Deadline#epochMillis}. */
  public long expiresAt() {
    return expiresAt;
  }

  public SnapshotEntry cas(long cas) {
    this.cas = cas;
    return this;
  }

  /** The CAS within its server's run; 0 if unknown. */
  public long cas() {
    return cas;
  }

  public Deadline deadline() {
    return new Deadline(expiresAt);
  }

  public boolean hasKey(Key key) {
    return Arrays.equals(keyBuffer, keyOffset, keyOffset + keyLength, key.bytes(), 0, key.length());
  }

  public Key copyKey() {
    return Key.wrap(Arrays.copyOfRange(keyBuffer, keyOffset, keyOffset + keyLength));
  }

  public byte[] copyValue() {
    return Arrays.copyOfRange(valueBuffer, valueOffset, valueOffset + valueLength);
  }
}
