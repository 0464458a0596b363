/** Snapshots as files: zstd Avro containers and a manifest, in a directory or an object store. */
@NullMarked
package io.keyjournal.sink.store.file;

import org.jspecify.annotations.NullMarked;
