package io.keyjournal.api;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** One page of a listing. */
public interface Paged<T extends Keyed> {
  List<T> keys();

  /** The cursor for the keys that follow; null at the end. */
  @Nullable String next();
}
