/**
 * One node's share of the index: the Kafka Streams topology that applies the journal, and the
 * RocksDB rows that it keeps.
 */
@NullMarked
package io.keyjournal.index.store;

import org.jspecify.annotations.NullMarked;
