package io.keyjournal.sink.guard;

import io.keyjournal.schemas.Deadline;
import io.keyjournal.schemas.Key;
import io.keyjournal.schemas.KeyFilter;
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
