/** The pool that snapshots and restores work on, and how they work on its servers at once. */
@NullMarked
package io.keyjournal.sink.site;

import org.jspecify.annotations.NullMarked;
