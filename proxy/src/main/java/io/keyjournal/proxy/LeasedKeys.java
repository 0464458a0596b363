package io.keyjournal.proxy;

import io.keyjournal.core.Key;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;

/** The keys whose leases one client has lately placed or removed, which only the library does. */
final class LeasedKeys {
  private final Map<Key, Long> forgottenAt = new LinkedHashMap<>();

  /** The times never go back. */
  void add(Key key, long until) {
    forgottenAt.remove(key);
    forgottenAt.put(key, until);
  }

  boolean contains(Key key) {
    return forgottenAt.containsKey(key);
  }

  void forgetUpTo(long now) {
    if (!forgottenAt.isEmpty()) {
      Iterator<Long> times = forgottenAt.values().iterator();
      while (times.hasNext() && times.next() <= now) {
        times.remove();
      }
    }
  }

  long heldBytes() {
    return (long) forgottenAt.size() * Key.MAX_LENGTH;
  }
}
