package io.keyjournal.wire;

import io.keyjournal.core.Server;
import io.keyjournal.core.operation.UnavailableException;

/** The server answers, but cannot be used until its version, its options or our settings change. */
public final class UnsupportedServerException extends UnavailableException {
  private static final long serialVersionUID = 1;

  UnsupportedServerException(Server server, String problem) {
    super("memcached at " + server + " " + problem);
  }
}
