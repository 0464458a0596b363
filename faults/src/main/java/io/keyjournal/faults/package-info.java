/** A seeded run of the whole product under faults. */
@NullMarked
package io.keyjournal.faults;

import org.jspecify.annotations.NullMarked;
