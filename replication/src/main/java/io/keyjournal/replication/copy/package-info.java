/**
 * How a copy keeps up with a pool. Values are not in the journal, so an event only marks its key
 * dirty; the key is read again from its server, and the copy gets the item, or a tombstone.
 */
@NullMarked
package io.keyjournal.replication.copy;

import org.jspecify.annotations.NullMarked;
