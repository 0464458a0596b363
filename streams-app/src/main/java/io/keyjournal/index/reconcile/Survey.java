package io.keyjournal.index.reconcile;

import io.keyjournal.index.Contact;
import io.keyjournal.wire.ServerStats;

/**
 * A server whose crawl has come to its end, or which forbids crawls.
 *
 * @param stats as the crawl began
 * @param endedAt Unix milliseconds
 */
record Survey(
    String name, Contact contact, ServerStats stats, boolean crawled, long items, long endedAt) {}
