/** Checks every byte of a store's snapshots. */
@NullMarked
package io.keyjournal.sink.verify;

import org.jspecify.annotations.NullMarked;
