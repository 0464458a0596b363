/** Journals an app's Xmemcached client. Start at {@link io.keyjournal.producer.KeyJournal}. */
@NullMarked
package io.keyjournal.producer;

import org.jspecify.annotations.NullMarked;
