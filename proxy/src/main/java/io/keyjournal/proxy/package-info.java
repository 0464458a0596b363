/**
 * A proxy that answers as memcached does, and journals and guards what passes through it.
 *
 * <p>Many clients share each connection to a server. So only requests that have been parsed whole,
 * and that get exactly one reply, go out on one: the proxy answers malformed ones itself, sends
 * quiet ones loud, and opens another connection for a command that would take one over.
 */
@NullMarked
package io.keyjournal.proxy;

import org.jspecify.annotations.NullMarked;
