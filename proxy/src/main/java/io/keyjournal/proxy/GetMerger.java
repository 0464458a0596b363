package io.keyjournal.proxy;

import io.netty.buffer.ByteBuf;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Writes gets that follow one another as one multi-get. memcached makes a system call for the reply
 * to each get, which costs it more than all the rest.
 */
final class GetMerger {
  private static final int MAX_KEYS = 32;

  /** The gets on the last line that was written. */
  private final List<TextRequest> run = new ArrayList<>();

  void write(ProxyRequest request, ByteBuf out) {
    if (!(request instanceof TextRequest get && get.isSingleGet())) {
      endRun();
      out.writeBytes(request.frame);
      return;
    }
    get.mergedWithNext = false;
    if (mayJoin(get)) {
      run.get(run.size() - 1).mergedWithNext = true;
      int spaceAt = get.frame.length - get.key.length - " \r\n".length();
      out.writerIndex(out.writerIndex() - "\r\n".length());
      out.writeBytes(get.frame, spaceAt, get.frame.length - spaceAt);
    } else {
      endRun();
      out.writeBytes(get.frame);
    }
    run.add(get);
  }

  /** If a key came twice, and one of them missed, the reply would not say which. */
  private boolean mayJoin(TextRequest get) {
    if (run.isEmpty() || run.size() == MAX_KEYS || run.get(0).withCas != get.withCas) {
      return false;
    }
    for (TextRequest earlier : run) {
      if (Arrays.equals(earlier.key, get.key)) {
        return false;
      }
    }
    return true;
  }

  /** Call it when the buffer has gone out. */
  void endRun() {
    run.clear();
  }
}
