package io.keyjournal.config;

import io.keyjournal.core.Glob;
import io.keyjournal.core.Printable;
import io.keyjournal.core.Server;
import io.keyjournal.core.operation.BadInputException;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.time.DateTimeException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** Gives each setting its type, or fails with a message that names it and where it was given. */
final class SettingParser {
  private static final String[] TIME_UNITS = {"ms", "s", "m", "h", "d"};
  private static final long[] MILLIS = {1, 1000, 60_000, 3_600_000, 86_400_000};
  private static final String[] SIZE_UNITS = {"mib", "mi", "mb", "m", "gib", "gi", "gb", "g"};
  private static final long[] MEBIBYTES = {1, 1, 1, 1, 1024, 1024, 1024, 1024};

  private final SettingSource source;

  SettingParser(SettingSource source) {
    this.source = source;
  }

  boolean isGiven(Setting setting) {
    return source.get(setting) != null;
  }

  BadInputException wrong(Setting setting, String why) {
    SettingSource.Value value = source.get(setting);
    return new BadInputException(
        setting.path + (value == null ? "" : " " + value.origin()) + ": " + Printable.of(why));
  }

  List<String> list(Setting setting) {
    SettingSource.Value value = source.get(setting);
    return value == null ? List.of() : value.entries();
  }

  /** The text, with a line for each entry of a list. Blank stands for the default. */
  String text(Setting setting) {
    String text = String.join("\n", list(setting)).strip();
    return text.isEmpty() ? setting.fallback : text;
  }

  Optional<String> optional(Setting setting) {
    String text = text(setting);
    return text.isEmpty() ? Optional.empty() : Optional.of(text);
  }

  Optional<Path> path(Setting setting) {
    return optional(setting).map(SettingSource::withHome).map(Path::of);
  }

  /** The setting as a parser reads it; empty if it has no value. */
  <T> Optional<T> parsed(Setting setting, Function<String, T> parser) {
    return optional(setting).map(text -> parse(setting, text, parser));
  }

  <T> T parse(Setting setting, String text, Function<String, T> parser) {
    try {
      return parser.apply(text);
    } catch (BadInputException | DateTimeException e) {
      throw wrong(setting, String.valueOf(e.getMessage()));
    }
  }

  Map<String, String> map(Setting setting) {
    Map<String, String> map = new LinkedHashMap<>();
    for (String entry : list(setting)) {
      int equals = entry.indexOf('=');
      if (equals < 1) {
        throw wrong(setting, "each entry is written NAME=VALUE");
      }
      map.put(entry.substring(0, equals).strip(), entry.substring(equals + 1).strip());
    }
    return map;
  }

  Map<Server, Server> serverMap(Setting setting) {
    Map<Server, Server> servers = new LinkedHashMap<>();
    for (Map.Entry<String, String> entry : map(setting).entrySet()) {
      servers.put(
          parse(setting, entry.getKey(), Server::parse),
          parse(setting, entry.getValue(), Server::parse));
    }
    return servers;
  }

  List<Glob> globs(Setting setting) {
    return list(setting).stream().map(entry -> parse(setting, entry, Glob::parse)).toList();
  }

  /** A failure never quotes the address, since it may hold a password. */
  Optional<URI> url(Setting setting) {
    if (text(setting).isEmpty()) {
      return Optional.empty();
    }
    try {
      URI url = new URI(text(setting));
      if (url.getHost() != null && text(setting).matches("https?://.*")) {
        return Optional.of(url);
      }
    } catch (URISyntaxException quotesIt) {
      // Refused below.
    }
    throw wrong(setting, "write http[s]://HOST[:PORT], with any user and password percent-encoded");
  }

  boolean bool(Setting setting) {
    return switch (text(setting).toLowerCase(Locale.ROOT)) {
      case "true", "yes", "on", "1" -> true;
      case "false", "no", "off", "0" -> false;
      default -> throw expected(setting, "true or false");
    };
  }

  int integer(Setting setting, int min, int max) {
    long number = digits(text(setting));
    if (number < min || number > max) {
      throw expected(setting, "a whole number from " + min + " to " + max);
    }
    return (int) number;
  }

  /** From a second to so many days. */
  Duration duration(Setting setting, int maxDays) {
    return duration(setting, Duration.ofSeconds(1), Duration.ofDays(maxDays));
  }

  Duration duration(Setting setting, Duration min, Duration max) {
    // Whoever keeps snapshots for 6M means months, and must not get minutes.
    long millis = text(setting).endsWith("M") ? -1 : quantity(text(setting), TIME_UNITS, MILLIS);
    if (millis < min.toMillis() || millis > max.toMillis()) {
      throw expected(
          setting,
          "a time such as 30s, 10m, 12h or 7d, from %ds to %dd"
              .formatted(min.toSeconds(), max.toDays()));
    }
    return Duration.ofMillis(millis);
  }

  long bytes(Setting setting, int minMebibytes) {
    long mebibytes = quantity(text(setting), SIZE_UNITS, MEBIBYTES);
    if (mebibytes < minMebibytes) {
      throw expected(setting, "a size such as 512MiB or 2GiB, of at least " + minMebibytes + "MiB");
    }
    return mebibytes << 20;
  }

  BadInputException expected(Setting setting, String what) {
    return wrong(setting, "'" + text(setting) + "' is not " + what);
  }

  /** A number times its unit's factor, or a negative number if the text is anything else. */
  private static long quantity(String text, String[] units, long[] factors) {
    String lower = text.toLowerCase(Locale.ROOT);
    for (int i = 0; i < units.length; i++) {
      if (lower.endsWith(units[i])) {
        return digits(lower.substring(0, lower.length() - units[i].length()).strip()) * factors[i];
      }
    }
    return -1;
  }

  private static long digits(String text) {
    try {
      return Integer.parseInt(text);
    } catch (NumberFormatException e) {
      return -1;
    }
  }
}
