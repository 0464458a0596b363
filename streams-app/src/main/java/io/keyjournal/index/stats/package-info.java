/** Totals over entries, taken for each partition in one ordered pass and then added up. */
@NullMarked
package io.keyjournal.index.stats;

import org.jspecify.annotations.NullMarked;
