package io.keyjournal.wire;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;

/** Moves bytes to and from a server without blocking. The buffers' positions tell how many. */
interface Transport extends Closeable {
  /** Reads what has come, or throws {@link java.io.EOFException} if nothing more will. */
  void read(ByteBuffer into) throws IOException;

  void write(ByteBuffer from) throws IOException;

  /** Waits until a read, or a write that was cut short, may get further. */
  void await(long millis) throws IOException;
}
