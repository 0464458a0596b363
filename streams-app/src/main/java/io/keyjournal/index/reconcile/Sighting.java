package io.keyjournal.index.reconcile;

import io.keyjournal.core.Deadline;
import io.keyjournal.core.Key;
import io.keyjournal.wire.Crawl;
import java.nio.ByteBuffer;

/**
 * An item in a crawl, ordered as the index hands its entries over.
 *
 * @param server its place among the servers, in the order of their names
 */
record Sighting(int partition, int server, Crawl.Entry item) implements Comparable<Sighting> {
  static final int MAX_BYTES = 3 * Integer.BYTES + 2 * Long.BYTES + 1 + Key.MAX_LENGTH;

  int compareTo(int otherPartition, Key otherKey, int otherServer) {
    int order = Integer.compare(partition, otherPartition);
    order = order != 0 ? order : item.key().compareTo(otherKey);
    return order != 0 ? order : Integer.compare(server, otherServer);
  }

  @Override
  public int compareTo(Sighting other) {
    return compareTo(other.partition, other.item.key(), other.server);
  }

  void write(ByteBuffer out) {
    out.putInt(partition).putInt(server).put((byte) item.key().length()).put(item.key().bytes());
    out.putLong(item.deadline().epochMillis()).putLong(item.cas()).putInt(item.size());
  }

  static Sighting read(ByteBuffer in) {
    int partition = in.getInt();
    int server = in.getInt();
    byte[] key = new byte[Byte.toUnsignedInt(in.get())];
    in.get(key);
    Deadline deadline = new Deadline(in.getLong());
    return new Sighting(
        partition, server, new Crawl.Entry(Key.wrap(key), deadline, in.getLong(), in.getInt()));
  }
}
