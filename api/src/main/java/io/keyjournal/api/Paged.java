package io.keyjournal.api;

import io.keyjournal.api.Paged.KeyPage;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One page of a listing. */
public interface Paged<T extends Keyed> {
  List<T> keys();

  /** The cursor for the keys that follow; null at the end. */
  @Nullable String next();

  /** Entries in the byte order of their keys. */
  record KeyPage(List<KeyEntry> keys, @Nullable String next) implements Paged<KeyEntry> {}

  /** The keys of a {@link KeyPage} alone, which are several times quicker to send and to read. */
  record NamePage(List<KeyName> keys, @Nullable String next) implements Paged<KeyName> {}

  /** How many entries match. A key on two servers counts twice. */
  record Count(long count) {}
}
