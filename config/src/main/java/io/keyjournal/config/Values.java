package io.keyjournal.config;

import io.keyjournal.core.Glob;
import io.keyjournal.core.Printable;
import io.keyjournal.core.Server;
import io.keyjournal.core.operation.BadInputException;
import io.keyjournal.core.operation.Causes;
import java.nio.file.Path;
import java.time.DateTimeException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Gives each setting its type, taking it from the strongest source that has it. */
final class Values {
  private static final String[] TIME_UNITS = {"ms", "s", "m", "h", "d"};
  private static final long[] MILLIS = {1, 1000, 60_000, 3_600_000, 86_400_000};
  private static final String[] SIZE_UNITS = {"mib", "mi", "mb", "m", "gib", "gi", "gb", "g"};
  private static final long[] MEBIBYTES = {1, 1, 1, 1, 1024, 1024, 1024, 1024};

  private final List<Layer> weakestFirst;

  Values(List<Layer> weakestFirst) {
    this.weakestFirst = weakestFirst;
  }

  private @Nullable Given given(Setting setting) {
    Given strongest = null;
    for (Layer layer : weakestFirst) {
      Given given = layer.get(setting);
      strongest = given == null ? strongest : given;
    }
    return strongest;
  }

  boolean isGiven(Setting setting) {
    return given(setting) != null;
  }

  /** A failure that names the setting and where it was given. */
  BadInputException wrong(Setting setting, String why) {
    Given given = given(setting);
    return new BadInputException(
        setting.path + (given == null ? "" : " " + given.origin()) + ": " + Printable.of(why));
  }

  /** The text, with a line for each entry of a list. Blank stands for the default. */
  String text(Setting setting) {
    Given given = given(setting);
    String text = given == null ? "" : String.join("\n", given.entries()).strip();
    return text.isEmpty() ? setting.fallback : text;
  }

  Optional<String> optional(Setting setting) {
    String text = text(setting);
    return text.isEmpty() ? Optional.empty() : Optional.of(text);
  }

  Optional<Secret> secret(Setting setting) {
    return optional(setting).map(Secret::new);
  }

  Optional<Path> path(Setting setting) {
    return optional(setting).map(Values::withHome).map(Path::of);
  }

  /** No shell reads the file, so {@code ~/backups} would otherwise make a directory called ~. */
  static String withHome(String path) {
    return path.startsWith("~/") ? System.getProperty("user.home") + path.substring(1) : path;
  }

  /** The setting as a parser reads it; empty if it has no value. */
  <T> Optional<T> parsed(Setting setting, Function<String, T> parser) {
    try {
      return optional(setting).map(parser);
    } catch (BadInputException | DateTimeException e) {
      throw wrong(setting, String.valueOf(e.getMessage()));
    }
  }

  List<String> list(Setting setting) {
    Given given = given(setting);
    return given == null ? List.of() : given.entries();
  }

  /** The entries of every source, so that a variable can add a password to the file's settings. */
  Map<String, String> map(Setting setting) {
    Map<String, String> map = new LinkedHashMap<>();
    for (Layer layer : weakestFirst) {
      Given given = layer.get(setting);
      for (String entry : given == null ? List.<String>of() : given.entries()) {
        int equals = entry.indexOf('=');
        if (equals < 1) {
          throw wrong(setting, "each entry is written NAME=VALUE");
        }
        map.put(entry.substring(0, equals).strip(), entry.substring(equals + 1).strip());
      }
    }
    return map;
  }

  Map<Server, Server> serverMap(Setting setting) {
    Map<Server, Server> servers = new LinkedHashMap<>();
    for (Map.Entry<String, String> entry : map(setting).entrySet()) {
      try {
        servers.put(Server.parse(entry.getKey()), Server.parse(entry.getValue()));
      } catch (BadInputException e) {
        throw wrong(setting, Causes.describe(e));
      }
    }
    return servers;
  }

  List<Glob> globs(Setting setting) {
    List<Glob> globs = new ArrayList<>();
    for (String entry : list(setting)) {
      try {
        globs.add(Glob.parse(entry));
      } catch (BadInputException e) {
        throw wrong(setting, Causes.describe(e));
      }
    }
    return globs;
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
