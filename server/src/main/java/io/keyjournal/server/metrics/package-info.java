/** Prometheus metrics, and the readings of memcached that they and the stats share. */
@NullMarked
package io.keyjournal.server.metrics;

import org.jspecify.annotations.NullMarked;
