/**
 * What happened in a run, and the rules that judge it. Times are epoch milliseconds on the one
 * machine, and only a call that ended before another began counts as the earlier one.
 */
@NullMarked
package io.keyjournal.faults.model;

import org.jspecify.annotations.NullMarked;
