package io.keyjournal.config;

import io.keyjournal.core.Printable;
import io.keyjournal.core.operation.BadInputException;
import io.keyjournal.core.operation.Causes;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringReader;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.jspecify.annotations.Nullable;

/** The settings of one source: the file, the environment or the flags. */
final class Layer {
  private static final int MAX_FILE_BYTES = 1 << 20;

  private final Map<Setting, Given> given = new EnumMap<>(Setting.class);

  @Nullable Given get(Setting setting) {
    return given.get(setting);
  }

  static Layer ofFlags(List<Flag> flags) {
    Layer layer = new Layer();
    for (Flag flag : flags) {
      layer.add(
          flag.path(), new Given("on the command line", List.of(flag.value()), flag.oneEntry()));
    }
    return layer;
  }

  /** Takes a setting by any of its paths. Lists and maps grow, and the rest is given once. */
  void add(String path, Given value) {
    Setting setting = Names.PATHS.get(path);
    if (setting == null) {
      addClientSetting(path, value);
    } else if (path.equals(setting.path)) {
      put(setting, value, false);
    } else if (!String.join("", value.entries()).isBlank()) {
      Path file = Path.of(Values.withHome(String.join("", value.entries()).strip()));
      put(setting, fromFile(setting, file), true);
    }
  }

  private void addClientSetting(String path, Given value) {
    String section = Setting.KAFKA_CLIENT.path + ".";
    if (!path.startsWith(section)) {
      throw unknown(path, value.origin());
    }
    String entry = path.substring(section.length()) + "=" + String.join(",", value.entries());
    put(Setting.KAFKA_CLIENT, new Given(value.origin(), List.of(entry), true), false);
  }

  static BadInputException unknown(String path, String origin) {
    return new BadInputException(
        "'%s' %s is not a setting; the nearest is %s"
            .formatted(Printable.of(path), origin, Names.nearest(path)));
  }

  /** What goes first, as a file of settings does, is overridden by the rest. */
  private void put(Setting setting, Given value, boolean first) {
    Given earlier = given.get(setting);
    List<String> entries = new ArrayList<>(earlier == null ? List.of() : earlier.entries());
    // A server list has its own syntax, with comments.
    boolean whole = setting.shape.isSingle() || setting == Setting.SERVERS;
    entries.addAll(first ? 0 : entries.size(), (whole ? value : value.split()).entries());
    if (setting.shape.isSingle() && entries.size() > 1) {
      throw new BadInputException(
          "%s %s takes one value, and has %d"
              .formatted(setting.path, value.origin(), entries.size()));
    }

    given.put(setting, new Given(value.origin(), entries, true));
  }

  private static Given fromFile(Setting setting, Path file) {
    String origin = "in " + file;
    String text = read(file);
    // A secret that failed to arrive must not send snapshots or the vault to the local disk.
    if (setting.shape == Setting.Shape.SECRET && text.isBlank()) {
      throw new BadInputException(setting.path + Names.FILE_SUFFIX + ": " + file + " is empty");
    }
    if (setting.shape != Setting.Shape.PROPERTIES) {
      boolean list = setting.shape == Setting.Shape.SECRETS;
      return new Given(origin, List.of(list ? text.replaceAll("(?m)^\\s*#.*", "") : text), false);
    }
    Properties properties = new Properties();
    try {
      properties.load(new StringReader(text));
    } catch (IOException | IllegalArgumentException e) {
      throw new BadInputException(file + " is not a properties file: " + Causes.describe(e), e);
    }
    return new Given(
        origin,
        properties.stringPropertyNames().stream()
            .map(name -> name + "=" + properties.getProperty(name).strip())
            .toList(),
        true);
  }

  /** A file's text, whether it was saved as UTF-8 or UTF-16, with or without a byte order mark. */
  static String read(Path file) {
    try (InputStream in = Files.newInputStream(file)) {
      byte[] bytes = in.readNBytes(MAX_FILE_BYTES + 1);
      if (bytes.length > MAX_FILE_BYTES) {
        throw new BadInputException(file + " is larger than 1 MiB, the limit for settings");
      }
      return YamlFile.decode(bytes);
    } catch (CharacterCodingException e) {
      throw new BadInputException(file + " is not UTF-8 text", e);
    } catch (IOException e) {
      throw new BadInputException(
          "cannot read " + file + ": " + Causes.describe(e).replace(file + ": ", ""), e);
    }
  }
}
