/**
 * A byte-level, pipelined memcached client for the services. It never decodes a value, never
 * reorders a server's LRU by reading, and puts a time limit on every wait. Start at {@link
 * io.keyjournal.wire.Connection} and {@link io.keyjournal.wire.Crawl}.
 */
@NullMarked
package io.keyjournal.wire;

import org.jspecify.annotations.NullMarked;
