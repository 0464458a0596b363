package io.keyjournal.index.reconcile;

import io.keyjournal.core.Server;
import io.keyjournal.wire.ServerStats;

/**
 * A server whose crawl has come to its end, or which forbids crawls.
 *
 * @param stats as the crawl began
 * @param endedAt Unix milliseconds
 */
record Survey(Server server, ServerStats stats, boolean crawled, long items, long endedAt) {
  String name() {
    return server.name();
  }
}
