package io.keyjournal.config;

import java.util.List;
import java.util.stream.Stream;

/**
 * What one source says of one setting.
 *
 * @param origin where a user would look for it
 * @param listed whether the source kept the entries apart; if not, commas and spaces do
 */
record Given(String origin, List<String> entries, boolean listed) {
  Given split() {
    if (listed) {
      return this;
    }
    Stream<String> words = Stream.of(String.join(",", entries).split("[,\\s]+", 0));
    return new Given(origin, words.filter(word -> !word.isEmpty()).toList(), true);
  }
}
