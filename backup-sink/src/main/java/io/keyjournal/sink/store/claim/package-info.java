/** Tells a run in progress from a dead one, in stores that have no locks to tell by. */
@NullMarked
package io.keyjournal.sink.store.claim;

import org.jspecify.annotations.NullMarked;
