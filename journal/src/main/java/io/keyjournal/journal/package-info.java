/**
 * A pool's topic of events: publish to it, mark a place in it, read on from there, and tell whether
 * a range is whole.
 */
@NullMarked
package io.keyjournal.journal;

import org.jspecify.annotations.NullMarked;
