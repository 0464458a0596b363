/** Snapshots as objects in an S3 bucket. */
@NullMarked
package io.keyjournal.sink.store.s3;

import org.jspecify.annotations.NullMarked;
