package io.keyjournal.server.api;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Keys in byte order.
 *
 * @param next the cursor for those that follow; null at the end
 */
public record KeyPage(List<KeyEntry> keys, @Nullable String next) {}
