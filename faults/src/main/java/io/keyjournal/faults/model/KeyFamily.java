package io.keyjournal.faults.model;

import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A kind of key. The key {@code page:a:7} is the seventh page, and lives on the server a. */
public enum KeyFamily {
  /** Written through the library. */
  PAGE,
  /** A counter, written through the library. */
  VIEWS,
  /** Written both with and without the library. */
  SHARED,
  /** Written without the library. */
  PLAIN,
  /** Guarded, and left out of restores, so that nothing excuses a ghost. */
  SESSION,
  /** A counter that is guarded and left out of restores. */
  QUOTA,
  /** Both guarded and restored. */
  CART,
  /** Unguarded, and goes to the other server while its own is out. Only its own copy is judged. */
  FEED,
  /** A session that goes to the other server while its own is out. */
  LOGIN;

  public static final List<String> SERVERS = List.of("a", "b");
  public static final int KEYS_PER_SERVER = 40;

  /** The number of the last key, which random calls leave alone. */
  public static final int RESERVED = KEYS_PER_SERVER - 1;

  /** What the keys of a flood start with. The model knows nothing of them. */
  public static final String FILLER = "filler:";

  public static final List<KeyFamily> ALL = List.of(values());
  public static final List<KeyFamily> GUARDED = List.of(SESSION, QUOTA, CART, LOGIN);

  /** Finds any of the keys in a text. */
  public static final Pattern ANY_KEY =
      Pattern.compile(
          ALL.stream().map(KeyFamily::prefix).collect(Collectors.joining("|", "(", ")[ab]:\\d+")));

  public static KeyFamily of(String key) {
    return valueOf(key.substring(0, key.indexOf(':')).toUpperCase(Locale.ROOT));
  }

  public static String serverOf(String key) {
    return key.split(":", -1)[1];
  }

  public static List<String> keysOn(String server) {
    return ALL.stream()
        .flatMap(family -> IntStream.range(0, KEYS_PER_SERVER).mapToObj(n -> family.key(server, n)))
        .toList();
  }

  /** A server's own keys, and the other's that may have failed over to it. */
  public static List<String> keysSeenOn(String server) {
    return SERVERS.stream()
        .flatMap(home -> keysOn(home).stream())
        .filter(key -> serverOf(key).equals(server) || of(key).failsOver())
        .toList();
  }

  public static List<String> guardedKeysOn(String server) {
    return keysOn(server).stream().filter(key -> of(key).isGuarded()).toList();
  }

  /** The glob for every key of one server. */
  public static String globOn(String server) {
    return "*:" + server + ":*";
  }

  public String key(String server, int number) {
    return prefix() + server + ":" + number;
  }

  public String glob() {
    return prefix() + "*";
  }

  private String prefix() {
    return name().toLowerCase(Locale.ROOT) + ":";
  }

  public boolean isGuarded() {
    return GUARDED.contains(this);
  }

  public boolean isRestored() {
    return this != SESSION && this != QUOTA && this != LOGIN;
  }

  public boolean failsOver() {
    return this == FEED || this == LOGIN;
  }

  public boolean isCounter() {
    return this == VIEWS || this == QUOTA;
  }
}
