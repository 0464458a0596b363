/** Removes old snapshots, and never one that a restore may need. */
@NullMarked
package io.keyjournal.sink.retention;

import org.jspecify.annotations.NullMarked;
