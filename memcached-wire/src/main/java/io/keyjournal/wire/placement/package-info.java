/** Which server of a pool a client looks on for a key. Nothing here opens a connection. */
@NullMarked
package io.keyjournal.wire.placement;

import org.jspecify.annotations.NullMarked;
