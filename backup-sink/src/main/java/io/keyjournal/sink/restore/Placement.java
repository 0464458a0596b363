package io.keyjournal.sink.restore;

import io.keyjournal.core.Key;
import io.keyjournal.core.Server;
import java.util.List;

/** Where a pool's clients look for each key, so that a restore can rehash onto that pool. */
public interface Placement {
  List<Server> servers();

  /** One of {@link #servers}. Called from many threads at once. */
  Server locate(Key key);
}
