/** Bookkeeping for more keys than the heap can hold. */
@NullMarked
package io.keyjournal.core.table;

import org.jspecify.annotations.NullMarked;
