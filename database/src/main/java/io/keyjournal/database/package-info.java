/** What the SQL stores and the vault share: JDBC URLs, connection pools and migrations. */
@NullMarked
package io.keyjournal.database;

import org.jspecify.annotations.NullMarked;
