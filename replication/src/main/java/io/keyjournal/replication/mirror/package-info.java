/** Copies a pool to a standby, server by server, and keeps it up to date from the journal. */
@NullMarked
package io.keyjournal.replication.mirror;

import org.jspecify.annotations.NullMarked;
