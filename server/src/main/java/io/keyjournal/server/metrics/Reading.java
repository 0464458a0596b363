package io.keyjournal.server.metrics;

import io.keyjournal.schemas.Server;
import io.keyjournal.wire.Memory;
import io.keyjournal.wire.ServerStats;

/** What a server last said of itself. */
public sealed interface Reading {
  Server server();

  /** The rate is taken since the reading before, or else since the server started. */
  record Up(Server server, ServerStats stats, Memory memory, double readsPerSecond)
      implements Reading {}

  record Down(Server server, String reason) implements Reading {}
}
