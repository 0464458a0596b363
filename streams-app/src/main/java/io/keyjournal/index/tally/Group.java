package io.keyjournal.index.tally;

import io.keyjournal.core.Key;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The keys that share a prefix, which ends in one of {@code : . / |}. */
public record Group(Key prefix, Tally tally) {

  /** A key up to its first delimiter at or after an index; empty if it has none there. */
  public static Optional<Key> prefixOf(Key key, int from) {
    byte[] bytes = key.bytes();
    for (int i = from; i < bytes.length; i++) {
      if (bytes[i] == ':' || bytes[i] == '.' || bytes[i] == '/' || bytes[i] == '|') {
        return Optional.of(Key.wrap(Arrays.copyOf(bytes, i + 1)));
      }
    }
    return Optional.empty();
  }

  /** The groups of both lists in the order of their prefixes, each once. */
  static Stream<Group> merged(List<Group> one, List<Group> other) {
    Map<Key, Tally> tallies = new TreeMap<>();
    Stream.concat(one.stream(), other.stream())
        .forEach(group -> tallies.merge(group.prefix, group.tally, Tally::plus));
    return tallies.entrySet().stream().map(group -> new Group(group.getKey(), group.getValue()));
  }
}
