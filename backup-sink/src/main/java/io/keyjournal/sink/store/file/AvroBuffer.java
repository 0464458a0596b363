package io.keyjournal.sink.store.file;

import java.util.Arrays;

/** Avro's binary encoding, into an array that grows as needed. */
final class AvroBuffer {
  private static final int LONGEST_NUMBER = 10;

  private byte[] bytes;
  private int size;

  AvroBuffer(int capacity) {
    bytes = new byte[capacity];
  }

  byte[] array() {
    return bytes;
  }

  int size() {
    return size;
  }

  void resize(int newSize) {
    size = newSize;
  }

  void reserve(int more) {
    if (bytes.length - size < more) {
      bytes = Arrays.copyOf(bytes, size + more + Math.min(size, 1 << 18) + 4096);
    }
  }

  void writeLong(long value) {
    reserve(LONGEST_NUMBER);
    byte[] out = bytes;
    int at = size;
    long rest = value << 1 ^ value >> 63;
    for (; (rest & ~0x7FL) != 0; rest >>>= 7) {
      out[at++] = (byte) (rest | 0x80);
    }
    out[at] = (byte) rest;
    size = at + 1;
  }

  void writeBytes(byte[] source, int offset, int length) {
    writeLong(length);
    writeFixed(source, offset, length);
  }

  void writeFixed(byte[] source, int offset, int length) {
    reserve(length);
    System.arraycopy(source, offset, bytes, size, length);
    size += length;
  }
}
