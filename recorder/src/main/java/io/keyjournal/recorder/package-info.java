/**
 * What a writer must do, whoever it is. Start at {@link io.keyjournal.recorder.Recorder}.
 *
 * <p>Only starting and closing wait. A future is completed on whichever thread had the news, such
 * as the journal's sender, so what is chained to it must not block.
 */
@NullMarked
package io.keyjournal.recorder;

import org.jspecify.annotations.NullMarked;
