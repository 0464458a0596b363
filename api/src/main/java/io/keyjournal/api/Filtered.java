package io.keyjournal.api;

import io.keyjournal.core.Glob;
import io.keyjournal.core.KeyFilter;
import java.util.List;

/** Something that names keys by globs. */
public interface Filtered {
  List<Glob> match();

  List<Glob> exclude();

  /** Without a {@code match}, every key matches. Made anew at each call. */
  default KeyFilter filter() {
    return new KeyFilter(match().isEmpty() ? List.of(Glob.ALL) : match(), exclude());
  }
}
