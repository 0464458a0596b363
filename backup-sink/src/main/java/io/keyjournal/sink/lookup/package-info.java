/** Finds one key in a backup. */
@NullMarked
package io.keyjournal.sink.lookup;

import org.jspecify.annotations.NullMarked;
