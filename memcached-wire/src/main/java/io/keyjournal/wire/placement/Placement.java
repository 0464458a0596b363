package io.keyjournal.wire.placement;

import io.keyjournal.core.Key;
import io.keyjournal.core.Server;
import java.util.List;

/** Where a pool's clients look for each key. {@link Locator#on} makes one. */
public interface Placement {
  List<Server> servers();

  /** One of {@link #servers}. Called from many threads at once. */
  Server locate(Key key);
}
