package io.keyjournal.vault;

import io.keyjournal.core.Deadline;
import io.keyjournal.core.Key;
import io.keyjournal.core.KeyFilter;
import java.util.function.Consumer;

/** The key index, which remembers keys whose events Kafka no longer keeps. */
@FunctionalInterface
public interface IndexedKeys {
  IndexedKeys NONE = (filter, action) -> {};

  /** A live key, which is {@code journaled} if a journaled write gave it its value. */
  record Entry(Key key, String server, Deadline deadline, boolean journaled) {}

  /** Delivers every live entry that matches, or throws {@code UnavailableException}. */
  void forEach(KeyFilter filter, Consumer<Entry> action);
}
