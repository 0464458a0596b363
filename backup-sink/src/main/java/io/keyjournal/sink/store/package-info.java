/** What a snapshot is, and what every place that keeps snapshots must do. */
@NullMarked
package io.keyjournal.sink.store;

import org.jspecify.annotations.NullMarked;
