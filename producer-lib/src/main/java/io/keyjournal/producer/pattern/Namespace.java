package io.keyjournal.producer.pattern;

import io.keyjournal.core.NamespaceVersion;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeoutException;
import net.rubyeye.xmemcached.MemcachedClient;
import net.rubyeye.xmemcached.exception.MemcachedException;
import org.jspecify.annotations.Nullable;

/**
 * A group of keys that one {@link #bump} invalidates, however many they are. An item's key is
 * {@code <name>:<version>:<key>}, so the group can still be listed by its name. Thread-safe.
 */
public final class Namespace {
  private final MemcachedClient client;
  private final String name;
  private final String versionKey;

  /** The name has 1 to 64 bytes, and no colon or space. */
  public Namespace(MemcachedClient client, String name) {
    this.client = client;
    this.name = name;
    versionKey = NamespaceVersion.keyOf(name).text().orElseThrow();
  }

  /**
   * The key that an item has until the next bump, for any call of the client. When filling a miss,
   * use one result for the read and the write: a bump in between then discards the stale value.
   */
  public String key(String key) throws MemcachedException, TimeoutException, InterruptedException {
    return prefix() + key;
  }

  /** The item's value, or null. */
  @SuppressWarnings("TypeParameterUnusedInFormals") // As the client's own get.
  public <T> @Nullable T get(String key)
      throws MemcachedException, TimeoutException, InterruptedException {
    return client.get(key(key));
  }

  /** The values that are present, by the keys given. */
  public <T> Map<String, T> get(Collection<String> keys)
      throws MemcachedException, TimeoutException, InterruptedException {
    Map<String, T> values = new HashMap<>();
    if (!keys.isEmpty()) {
      String prefix = prefix();
      // The client's results keep whatever its key provider has put in front.
      client
          .<T>get(keys.stream().map(prefix::concat).toList())
          .forEach(
              (key, value) ->
                  values.put(key.substring(key.indexOf(prefix) + prefix.length()), value));
    }
    return values;
  }

  /** Stores an item under the current version. */
  public boolean set(String key, int ttl, Object value)
      throws MemcachedException, TimeoutException, InterruptedException {
    return client.set(key(key), ttl, value);
  }

  /** Deletes one item. */
  public boolean delete(String key)
      throws MemcachedException, TimeoutException, InterruptedException {
    return client.delete(key(key));
  }

  /** Invalidates every item. They stay in memcached, out of reach, until they are evicted. */
  public void bump() throws MemcachedException, TimeoutException, InterruptedException {
    client.delete(versionKey);
  }

  private String prefix() throws MemcachedException, TimeoutException, InterruptedException {
    String version = client.get(versionKey, PlainText.TRANSCODER);
    if (version == null) {
      String drawn = NamespaceVersion.draw();
      String winner =
          client.add(versionKey, 0, drawn, PlainText.TRANSCODER)
              ? drawn
              : client.get(versionKey, PlainText.TRANSCODER);
      // If the winner has been bumped already, an unused version is as good: it misses.
      version = winner == null ? drawn : winner;
    }
    return name + ":" + version + ":";
  }
}
