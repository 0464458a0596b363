package io.keyjournal.schemas;

import java.io.OutputStream;
import java.util.Arrays;

/** Collects one record. The JDK's own stream locks at every field, which is most of the cost. */
final class RecordBuffer extends OutputStream {
  private static final int USUAL_LENGTH = 160;

  private byte[] bytes;
  private int length;

  RecordBuffer(byte[] header) {
    bytes = Arrays.copyOf(header, USUAL_LENGTH);
    length = header.length;
  }

  @Override
  public void write(int next) {
    makeRoom(1);
    bytes[length++] = (byte) next;
  }

  @Override
  public void write(byte[] source, int offset, int count) {
    makeRoom(count);
    System.arraycopy(source, offset, bytes, length, count);
    length += count;
  }

  private void makeRoom(int count) {
    if (length + count > bytes.length) {
      bytes = Arrays.copyOf(bytes, 2 * (length + count));
    }
  }

  byte[] toByteArray() {
    return Arrays.copyOf(bytes, length);
  }
}
