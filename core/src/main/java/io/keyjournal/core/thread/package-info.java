/** Background threads, and the one way to keep a task running on one. */
@NullMarked
package io.keyjournal.core.thread;

import org.jspecify.annotations.NullMarked;
