package io.keyjournal.index;

import io.keyjournal.core.operation.UnavailableException;

/** Carries a call to another node of the index. */
@FunctionalInterface
public interface Peers {
  /** For a node that is alone. */
  Peers NONE =
      (address, request) -> {
        throw new UnavailableException("the index node " + address + " cannot be called");
      };

  /**
   * Hands the request to {@link KeyIndex#answer} on the node at {@code host:port}, and returns what
   * that returns. An answer may take a scan of the node's whole store.
   *
   * @throws UnavailableException if the node cannot be reached, or throws that itself
   */
  byte[] call(String address, byte[] request);
}
