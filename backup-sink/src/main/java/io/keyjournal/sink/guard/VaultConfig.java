package io.keyjournal.sink.guard;

import io.keyjournal.schemas.KeyFilter;
import io.keyjournal.schemas.ServerDirectory;
import io.keyjournal.sink.sql.JdbcUrl;
import io.keyjournal.wire.ConnectionSettings;

/** Where the vault is, which keys it guards, and the servers that it copies them from. */
public record VaultConfig(
    JdbcUrl database, KeyFilter guarded, ServerDirectory servers, ConnectionSettings connection) {}
