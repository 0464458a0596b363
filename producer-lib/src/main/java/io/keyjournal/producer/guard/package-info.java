/** Internal: announces guarded writes, and repairs guarded misses from the vault. */
@NullMarked
package io.keyjournal.producer.guard;

import org.jspecify.annotations.NullMarked;
