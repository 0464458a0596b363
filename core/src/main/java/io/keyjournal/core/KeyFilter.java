package io.keyjournal.core;

import java.util.List;
import java.util.stream.Stream;

/** The keys that match one of {@code match} and none of {@code exclude}. */
public record KeyFilter(List<Glob> match, List<Glob> exclude) {
  public static final KeyFilter ALL = new KeyFilter(List.of(Glob.ALL), List.of());
  public static final KeyFilter NONE = new KeyFilter(List.of(), List.of());

  public KeyFilter {
    match = List.copyOf(match);
    exclude = List.copyOf(exclude);
  }

  public static KeyFilter of(String glob) {
    return parse(List.of(glob), List.of());
  }

  /** Reads options as users give them: without a {@code match}, every key matches. */
  public static KeyFilter parse(List<String> match, List<String> exclude) {
    return new KeyFilter(match.isEmpty() ? List.of(Glob.ALL) : globs(match), globs(exclude));
  }

  private static List<Glob> globs(List<String> texts) {
    return texts.stream().map(Glob::parse).toList();
  }

  /** The length of all its globs. */
  public int textLength() {
    return Stream.concat(match.stream(), exclude.stream())
        .mapToInt(glob -> glob.toString().length())
        .sum();
  }

  public boolean matches(Key key) {
    return matches(key.bytes());
  }

  public boolean matches(byte[] key) {
    return any(match, key) && !any(exclude, key);
  }

  private static boolean any(List<Glob> globs, byte[] key) {
    for (int i = 0; i < globs.size(); i++) {
      if (globs.get(i).matches(key)) {
        return true;
      }
    }
    return false;
  }
}
