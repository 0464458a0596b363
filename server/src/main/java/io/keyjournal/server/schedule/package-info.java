/** Jobs that a node asks for by itself: by the clock, or because a server restarted. */
@NullMarked
package io.keyjournal.server.schedule;

import org.jspecify.annotations.NullMarked;
