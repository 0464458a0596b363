/** Takes full and incremental snapshots of a pool. */
@NullMarked
package io.keyjournal.sink.snapshot;

import org.jspecify.annotations.NullMarked;
