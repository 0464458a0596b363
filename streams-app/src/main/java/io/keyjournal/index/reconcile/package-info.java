/**
 * Keeps the index true to the servers: compares it with crawls, and watches for evictions, restarts
 * and flushes. It changes the index only through the journal.
 */
@NullMarked
package io.keyjournal.index.reconcile;

import org.jspecify.annotations.NullMarked;
