package io.keyjournal.server.http;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.keyjournal.api.ApiJson;
import io.keyjournal.core.Glob;
import io.keyjournal.core.Server;
import io.keyjournal.core.SnapshotId;
import java.lang.reflect.AnnotatedParameterizedType;
import java.lang.reflect.AnnotatedType;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Derives JSON Schemas from the API's records, so that the description cannot drift from them. */
final class ApiSchemas {
  static final String REFERENCE = "#/components/schemas/";
  private static final String PACKAGE = ApiJson.class.getPackageName() + ".";
  private static final Map<Class<?>, String> SCALARS =
      Map.of(
          String.class, "string",
          Instant.class, "string",
          boolean.class, "boolean",
          int.class, "integer",
          Integer.class, "integer",
          long.class, "integer",
          Long.class, "integer",
          double.class, "number");

  private final ObjectNode schemas;

  /** The schemas are added to the given object. */
  ApiSchemas(ObjectNode schemas) {
    this.schemas = schemas;
  }

  /** Adds the schema of a name such as {@code PurgeRequest}, and all that it refers to. */
  void add(String name) {
    try {
      reference(Class.forName(PACKAGE + name.replace('.', '$')));
    } catch (ClassNotFoundException e) {
      throw new IllegalStateException("the API has no record " + name, e);
    }
  }

  private ObjectNode reference(Class<?> type) {
    String name = type.getName().substring(type.getPackageName().length() + 1).replace('$', '.');
    if (!schemas.has(name)) {
      define(type, schemas.putObject(name));
    }
    return object().put("$ref", REFERENCE + name);
  }

  private void define(Class<?> type, ObjectNode schema) {
    if (type.isEnum()) {
      schema.set("enum", ApiJson.read(ApiJson.bytes(type.getEnumConstants()), ArrayNode.class));
    } else if (type.isSealed()) {
      ArrayNode choices = schema.putArray("oneOf");
      Stream.of(type.getPermittedSubclasses()).map(this::reference).forEach(choices::add);
    } else {
      ObjectNode properties = schema.put("type", "object").putObject("properties");
      tag(type)
          .ifPresent(
              tag -> {
                properties.putObject("type").put("const", tag);
                schema.putArray("required").add("type");
              });
      for (RecordComponent field : type.getRecordComponents()) {
        properties.set(field.getName(), of(field.getAnnotatedType()));
      }
    }
  }

  /** The {@code type} that tells a request or a result from the others. */
  private static Optional<String> tag(Class<?> type) {
    return Stream.of(type.getInterfaces())
        .flatMap(parent -> Stream.of(parent.getAnnotationsByType(JsonSubTypes.class)))
        .flatMap(types -> Stream.of(types.value()))
        .filter(subtype -> subtype.value() == type)
        .map(JsonSubTypes.Type::name)
        .findFirst();
  }

  private ObjectNode of(AnnotatedType type) {
    if (!type.isAnnotationPresent(Nullable.class)) {
      return present(type);
    }
    ObjectNode schema = object();
    schema.putArray("anyOf").add(present(type)).addObject().put("type", "null");
    return schema;
  }

  private ObjectNode present(AnnotatedType type) {
    if (type instanceof AnnotatedParameterizedType generic) {
      AnnotatedType[] arguments = generic.getAnnotatedActualTypeArguments();
      boolean list = ((ParameterizedType) type.getType()).getRawType() == List.class;
      return object()
          .put("type", list ? "array" : "object")
          .set(list ? "items" : "additionalProperties", of(arguments[arguments.length - 1]));
    }
    Class<?> plain = (Class<?>) type.getType();
    if (plain == Server.class || plain == Glob.class || plain == SnapshotId.class) {
      return object().put("type", "string");
    }
    if (!SCALARS.containsKey(plain)) {
      return reference(plain);
    }
    ObjectNode schema = object().put("type", SCALARS.get(plain));
    return plain == Instant.class ? schema.put("format", "date-time") : schema;
  }

  private static ObjectNode object() {
    return JsonNodeFactory.instance.objectNode();
  }
}
