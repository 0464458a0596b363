/** What a node measures. No metric names a key or a prefix, since those are secrets. */
@NullMarked
package io.keyjournal.server.metrics;

import org.jspecify.annotations.NullMarked;
