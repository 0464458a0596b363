package io.keyjournal.wire;

import io.keyjournal.core.Deadline;
import io.keyjournal.core.Key;
import io.keyjournal.core.Lease;
import java.io.IOException;

/**
 * One {@code mg}, with the flag that leaves the LRU alone.
 *
 * @param expected the deadline that a crawl or an event gave, or {@link Deadline#PAST}
 */
record FetchRequest(
    Key key, boolean withValue, Deadline expected, long askedAt, Item.Handler handler)
    implements Pipeline.Request {
  private static final byte[] MG = RequestBuffer.bytes("mg ");
  private static final byte[] BASE64 = RequestBuffer.bytes(" b");
  private static final byte[] WITH_VALUE = RequestBuffer.bytes(" v f t c u\r\n");
  private static final byte[] WITHOUT_VALUE = RequestBuffer.bytes(" s f t c u\r\n");
  private static final byte[] NO_VALUE = {};
  private static final long UNSEEN = Long.MIN_VALUE;

  /** The largest item size limit that memcached accepts. */
  private static final int MAX_VALUE = 1 << 30;

  Pipeline.Request writeTo(RequestBuffer out) {
    KeyForm form = KeyForm.of(key);
    if (form == KeyForm.NONE) {
      return socket -> handler.missed(key, Miss.UNADDRESSABLE);
    }
    out.put(MG).put(form.spell(key));
    if (form == KeyForm.BASE64) {
      out.put(BASE64);
    }
    out.put(withValue ? WITH_VALUE : WITHOUT_VALUE);
    return this;
  }

  @Override
  public void complete(BufferedSocket socket) throws IOException {
    ReplyLine line = socket.readLine();
    if (line.skip(withValue ? "VA " : "HD")) {
      readHit(socket, line);
    } else if (line.startsWith("EN")) {
      handler.missed(key, Miss.ABSENT);
    } else {
      throw line.unexpected("mg");
    }
  }

  private void readHit(BufferedSocket socket, ReplyLine line) throws IOException {
    long size = withValue ? line.number() : UNSEEN;
    long flags = UNSEEN;
    long ttl = UNSEEN;
    long cas = UNSEEN;
    boolean stale = false;
    while (line.nextWord()) {
      switch (line.letter()) {
        case 's' -> size = line.number();
        case 'f' -> flags = line.number();
        case 't' -> ttl = line.number();
        case 'c' -> cas = line.number();
        case 'W', 'X', 'Z' -> stale = true;
        default -> {}
      }
    }
    if (size < 0 || size > MAX_VALUE || flags >>> 32 != 0 || ttl < -1 || cas == UNSEEN) {
      throw ReplyLine.malformed("an item");
    }
    Deadline deadline = deadline(ttl, socket.receivedAt());
    int offset = withValue ? socket.readValue((int) size) : 0;
    byte[] buffer = withValue ? socket.buffer() : NO_VALUE;
    Item item = new Item(key, (int) flags, deadline, cas, (int) size, buffer, offset);
    if (stale || isLease(item)) {
      handler.missed(key, Miss.PLACEHOLDER);
    } else {
      handler.found(item);
    }
  }

  /**
   * The server counted the seconds left at some moment between our asking and our reading, which
   * are far apart if either side stalled. An expected deadline settles it; else the earlier is
   * safe.
   */
  private Deadline deadline(long ttl, long readAt) {
    // An item whose second ran out during the lookup reports a negative number as unsigned.
    long left = ttl > Integer.MAX_VALUE ? 0 : ttl;
    Deadline earliest = Deadline.ofRemaining(left, askedAt);
    if (expected.compareTo(earliest) <= 0) {
      return earliest;
    }
    Deadline latest = Deadline.ofRemaining(left, readAt);
    if (expected.compareTo(latest) <= 0) {
      return expected;
    }
    return expected.isCloseTo(latest) ? latest : earliest;
  }

  private boolean isLease(Item item) {
    return withValue
        ? Lease.is(item.flags(), item.buffer(), item.offset(), item.size())
        : item.flags() == Lease.FLAGS && item.size() == Lease.SIZE;
  }
}
