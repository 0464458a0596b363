package io.keyjournal.vault;

import io.keyjournal.core.KeyFilter;
import io.keyjournal.core.ServerDirectory;
import io.keyjournal.database.JdbcUrl;
import io.keyjournal.wire.ConnectionSettings;

/** Where the vault is, which keys it guards, and the servers that it copies them from. */
public record VaultConfig(
    JdbcUrl database, KeyFilter guarded, ServerDirectory servers, ConnectionSettings connection) {}
