package io.keyjournal.producer.pattern;

import io.keyjournal.core.operation.BadInputException;
import java.util.concurrent.TimeoutException;
import net.rubyeye.xmemcached.MemcachedClient;
import net.rubyeye.xmemcached.exception.MemcachedException;

/**
 * A counter that the first increment creates, and that loses no increment to a race. Its value is
 * 20 characters wide from the start, so that memcached can count in place. Thread-safe.
 */
public final class Counter {
  private static final String ZERO = "0" + " ".repeat(19);

  private final MemcachedClient client;
  private final String key;
  private final int ttl;

  /** The TTL is as memcached takes it, and runs from the counter's creation. */
  public Counter(MemcachedClient client, String key, int ttl) {
    if (ttl < 0) {
      throw new BadInputException("a counter's TTL cannot be negative; 0 is never");
    }
    this.client = client;
    this.key = key;
    this.ttl = ttl;
  }

  /** Adds 1, and returns the new count. */
  public long increment() throws MemcachedException, TimeoutException, InterruptedException {
    return add(1);
  }

  /** Adds any amount, and returns the new count, which memcached never takes below 0. */
  public long add(long amount) throws MemcachedException, TimeoutException, InterruptedException {
    // It shares the increment's round trip, and does nothing if the counter exists.
    client.addWithNoReply(key, ttl, ZERO, PlainText.TRANSCODER);
    // Should the counter expire in between, the increment creates it, with the right count.
    return amount >= 0
        ? client.incr(key, amount, amount, client.getOpTimeout(), ttl)
        : client.decr(key, Math.negateExact(amount), 0, client.getOpTimeout(), ttl);
  }

  /** The count; 0 if the counter is missing. */
  public long get() throws MemcachedException, TimeoutException, InterruptedException {
    String text = client.get(key, PlainText.TRANSCODER);
    return text == null ? 0 : Long.parseUnsignedLong(text.strip());
  }
}
