/**
 * The vault: a database with the current value of each guarded key. {@code KeyState} has the rules
 * for one key, {@code VaultTransaction} applies them in one transaction with the journal's offsets,
 * {@code VaultWriter} follows the journal, and {@link io.keyjournal.vault.Vault} answers.
 */
@NullMarked
package io.keyjournal.vault;

import org.jspecify.annotations.NullMarked;
