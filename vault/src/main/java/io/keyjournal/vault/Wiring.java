package io.keyjournal.vault;

import io.keyjournal.journal.Journal;
import io.keyjournal.journal.JournalEnd;
import java.time.Clock;

/** What the parts of one node's vault share. */
record Wiring(
    Journal journal,
    VaultConfig config,
    IndexedKeys index,
    Clock clock,
    Ownership ownership,
    JournalEnd end,
    Pulse pulse) {}
