package io.keyjournal.index;

import io.keyjournal.index.entry.Entry;
import java.util.List;
import java.util.Optional;

/**
 * Entries in the order of key, then server.
 *
 * @param next the cursor for those that follow; empty at the end
 */
public record Page(List<Entry> entries, Optional<String> next) {}
