package io.keyjournal.sink.snapshot;

import io.keyjournal.core.Key;
import io.keyjournal.core.KeyFilter;
import io.keyjournal.core.Server;
import java.util.function.Consumer;

/** Lists a server's keys where the server itself forbids crawls: the key index does this. */
@FunctionalInterface
public interface KeyLister {
  /**
   * Delivers, on the calling thread, every live matching key that the journal knew on the server
   * when the call began. Throws {@code UnavailableException} rather than deliver a short list.
   */
  void forEach(Server server, KeyFilter filter, Consumer<Key> action);
}
