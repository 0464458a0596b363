/** Classic cache patterns. Each works on any Xmemcached client, journaled or not. */
@NullMarked
package io.keyjournal.producer.pattern;

import org.jspecify.annotations.NullMarked;
