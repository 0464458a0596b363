package io.keyjournal.vault;

/**
 * The keys that match the guard.
 *
 * @param protectedKeys their value is in the vault
 * @param pendingKeys their value is yet to be read from its server
 * @param unprotectedKeys a server holds them, but no journaled write accounts for their value
 */
public record VaultCounts(long protectedKeys, long pendingKeys, long unprotectedKeys) {}
