package io.keyjournal.api;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** Entries in the byte order of their keys. */
public record KeyPage(List<KeyEntry> keys, @Nullable String next) implements Paged<KeyEntry> {}
