/** Deletes keys by pattern from every server, and journals it so that nothing brings them back. */
@NullMarked
package io.keyjournal.index.purge;

import org.jspecify.annotations.NullMarked;
