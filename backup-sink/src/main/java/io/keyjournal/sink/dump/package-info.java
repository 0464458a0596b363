/** To and from the text that {@code memcached-tool dump} writes. */
@NullMarked
package io.keyjournal.sink.dump;

import org.jspecify.annotations.NullMarked;
