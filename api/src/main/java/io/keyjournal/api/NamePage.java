package io.keyjournal.api;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** The keys of a {@link KeyPage} alone, which are several times quicker to send and to read. */
public record NamePage(List<KeyName> keys, @Nullable String next) implements Paged<KeyName> {}
