/** Puts a snapshot's items back, without overwriting live data or reviving what was deleted. */
@NullMarked
package io.keyjournal.sink.restore;

import org.jspecify.annotations.NullMarked;
