/** Snapshots as rows in SQLite or PostgreSQL, which an operator can query. */
@NullMarked
package io.keyjournal.sink.store.sql;

import org.jspecify.annotations.NullMarked;
