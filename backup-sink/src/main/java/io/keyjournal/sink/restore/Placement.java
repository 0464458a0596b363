package io.keyjournal.sink.restore;

import io.keyjournal.schemas.Key;
import io.keyjournal.schemas.Server;
import java.util.List;

/** Where a pool's clients look for each key, so that a restore can rehash onto that pool. */
public interface Placement {
  List<Server> servers();

  /** One of {@link #servers}. Called from many threads at once. */
  Server locate(Key key);
}
