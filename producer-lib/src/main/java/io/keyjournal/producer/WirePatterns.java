package io.keyjournal.producer;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.keyjournal.core.Glob;
import io.keyjournal.core.KeyFilter;
import java.net.URLEncoder;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** A journal's globs. They match wire keys, which is easy to forget, and then fails silently. */
record WirePatterns(KeyFilter journaled, List<Glob> guarded) {

  /** Says which glob starts with something that URL-encoding never leaves in a key. */
  Optional<String> whyNotForSanitisedKeys() {
    return Stream.of(guarded, journaled.match(), journaled.exclude())
        .flatMap(List::stream)
        .filter(glob -> !prefixOf(glob).matches("[\\w.*%+-]*"))
        .findFirst()
        .map(
            glob ->
                "this client sanitises its keys, so %s matches none of them: start it with %s"
                    .formatted(glob, URLEncoder.encode(prefixOf(glob), UTF_8)));
  }

  private static String prefixOf(Glob glob) {
    return new String(glob.prefix(), UTF_8);
  }
}
