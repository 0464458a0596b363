package io.keyjournal.wire;

import java.io.IOException;

/** A request that has been written out, and knows how to read its reply. */
interface Request {
  /** Reads the reply, and hands it to whoever asked. */
  void complete(Wire wire) throws IOException;
}
