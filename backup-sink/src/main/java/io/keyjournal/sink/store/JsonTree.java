package io.keyjournal.sink.store;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** A parsed JSON value: a scalar's text, an array's elements or an object's fields. */
record JsonTree(String text, List<JsonTree> elements, Map<String, JsonTree> fields) {
  static JsonTree read(JsonParser parser) throws IOException {
    parser.nextToken();
    return current(parser);
  }

  private static JsonTree current(JsonParser parser) throws IOException {
    JsonTree tree = new JsonTree(parser.getText(), new ArrayList<>(), new HashMap<>());
    if (parser.isExpectedStartArrayToken()) {
      while (parser.nextToken() != JsonToken.END_ARRAY) {
        tree.elements.add(current(parser));
      }
    } else if (parser.isExpectedStartObjectToken()) {
      while (parser.nextToken() != JsonToken.END_OBJECT) {
        tree.fields.put(parser.currentName(), read(parser));
      }
    }
    return tree;
  }

  Optional<JsonTree> find(String name) {
    return Optional.ofNullable(fields.get(name));
  }

  private JsonTree field(String name) {
    return find(name).orElseThrow(() -> new IllegalArgumentException("it lacks '" + name + "'"));
  }

  String text(String name) {
    return field(name).text;
  }

  long number() {
    return Long.parseLong(text);
  }

  long number(String name) {
    return field(name).number();
  }

  boolean isTrue(String name) {
    return Boolean.parseBoolean(text(name));
  }

  <T> List<T> list(String name, Function<JsonTree, T> element) {
    return field(name).elements.stream().map(element).toList();
  }
}
