/** Internal: sends a mutation to memcached, and journals what came of it. */
@NullMarked
package io.keyjournal.producer.send;

import org.jspecify.annotations.NullMarked;
