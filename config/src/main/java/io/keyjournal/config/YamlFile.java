package io.keyjournal.config;

import io.keyjournal.core.Printable;
import io.keyjournal.core.operation.BadInputException;
import io.keyjournal.core.operation.Causes;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.Reader;
import java.io.StringReader;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;
import org.yaml.snakeyaml.reader.UnicodeReader;

/**
 * Reads settings from YAML. Scalars stay text, so that {@code no} or {@code 007} is not altered.
 */
final class YamlFile {
  private static final String QUOTE_IT = "put quotes around a value that starts with *, ! or &";

  private final Path file;
  private final SettingSource source = new SettingSource();
  private final Set<String> seen = new HashSet<>();

  private YamlFile(Path file) {
    this.file = file;
  }

  static SettingSource read(Path file) {
    YamlFile reader = new YamlFile(file);
    for (Node document : reader.documents()) {
      if (!document.getTag().equals(Tag.NULL)) {
        reader.section("", document);
      }
    }
    return reader.source;
  }

  static String decode(byte[] bytes) throws IOException {
    StringWriter text = new StringWriter();
    try (Reader reader = new UnicodeReader(new ByteArrayInputStream(bytes))) {
      reader.transferTo(text);
    }
    return text.toString();
  }

  /**
   * The parser's own messages quote the file, which may hold secrets, so they are not passed on.
   */
  @SuppressWarnings("UnusedException")
  private List<Node> documents() {
    LoaderOptions options = new LoaderOptions();
    options.setMergeOnCompose(true);
    List<Node> documents = new ArrayList<>();
    // Text copied from a web page has non-breaking spaces, which YAML takes for letters.
    String text = SettingSource.read(file).replace('\u00A0', ' ');
    try {
      new Yaml(options).composeAll(new StringReader(text)).forEach(documents::add);
      return documents;
    } catch (MarkedYAMLException e) {
      boolean quotes =
          (e.getContext() + " " + e.getProblem()).matches("(?is).*\\b(alias|anchor|tag)\\b.*");
      throw new BadInputException(
          "line %d of %s is not valid YAML: %s"
              .formatted(
                  e.getProblemMark().getLine() + 1,
                  file,
                  quotes ? QUOTE_IT : Printable.of(e.getProblem())));
    } catch (YAMLException e) {
      throw new BadInputException(file + " is not valid YAML: " + Causes.describe(e));
    }
  }

  private void section(String prefix, Node node) {
    if (!(node instanceof MappingNode mapping)) {
      throw new BadInputException(file + " must hold settings, one 'name: value' a line");
    }
    for (NodeTuple entry : mapping.getValue()) {
      setting(prefix + text(entry.getKeyNode()), origin(entry.getKeyNode()), entry.getValueNode());
    }
  }

  private void setting(String path, String origin, Node value) {
    Setting setting = Setting.PATHS.get(path);
    boolean client = path.startsWith(Setting.KAFKA_CLIENT.path + ".");
    boolean section = setting == null && Setting.isSection(path);
    if (setting == null && !section && !client) {
      throw SettingSource.unknown(path, origin);
    }
    if (value.getTag().equals(Tag.NULL) && value.getAnchor() == null) {
      return;
    }
    if (section && value instanceof MappingNode) {
      section(path + ".", value);
      return;
    }
    if (!seen.add(path)) {
      throw new BadInputException(path + " is given a second time " + origin);
    }
    if (setting != null && setting.shape.isMap() && value instanceof MappingNode map) {
      List<String> pairs =
          map.getValue().stream()
              .map(pair -> text(pair.getKeyNode()) + "=" + text(pair.getValueNode()))
              .toList();
      source.add(path, origin, pairs);
    } else if (value instanceof SequenceNode list) {
      source.add(path, origin, list.getValue().stream().map(this::text).toList());
    } else {
      source.addText(path, origin, text(value));
    }
  }

  private String text(Node node) {
    if (!(node instanceof ScalarNode scalar)) {
      throw new BadInputException(
          "text is expected " + origin(node) + ": put quotes around a value that has [, { or :");
    }
    boolean swallowed = scalar.getAnchor() != null && scalar.getValue().isEmpty();
    if (swallowed || !scalar.getTag().startsWith(Tag.PREFIX)) {
      throw new BadInputException("the value " + origin(node) + " is not text: " + QUOTE_IT);
    }
    return scalar.getValue();
  }

  private String origin(Node node) {
    return "on line " + (node.getStartMark().getLine() + 1) + " of " + file;
  }
}
