/** Internal: the bounded buffer between an app and Kafka, and the thread that empties it. */
@NullMarked
package io.keyjournal.journal.outbox;

import org.jspecify.annotations.NullMarked;
