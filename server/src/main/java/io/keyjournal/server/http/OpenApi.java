package io.keyjournal.server.http;

import static java.util.Objects.requireNonNull;

import com.fasterxml.classmate.ResolvedType;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.github.victools.jsonschema.generator.CustomDefinition;
import com.github.victools.jsonschema.generator.Option;
import com.github.victools.jsonschema.generator.OptionPreset;
import com.github.victools.jsonschema.generator.SchemaBuilder;
import com.github.victools.jsonschema.generator.SchemaGenerationContext;
import com.github.victools.jsonschema.generator.SchemaGenerator;
import com.github.victools.jsonschema.generator.SchemaGeneratorConfigBuilder;
import com.github.victools.jsonschema.generator.SchemaVersion;
import com.github.victools.jsonschema.module.jackson.JacksonModule;
import com.github.victools.jsonschema.module.jackson.JacksonOption;
import io.keyjournal.api.ApiJson;
import io.keyjournal.api.Route;
import io.keyjournal.api.Route.Permission;
import io.keyjournal.api.client.ApiResponse;
import io.keyjournal.core.Glob;
import io.keyjournal.core.Server;
import io.keyjournal.core.SnapshotId;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.Yaml;

/**
 * The API's description: its prose is in openapi.yaml, and the rest comes from the routes and the
 * records.
 */
public final class OpenApi {
  private static final String SCHEMAS = "#/components/schemas/";
  private static final String PACKAGE = ApiJson.class.getPackageName() + ".";

  private static final Set<Class<?>> WRITTEN_AS_TEXT =
      Set.of(Server.class, Glob.class, SnapshotId.class);

  /** For a record, the name of its schema, where the two differ. */
  private static final Properties PUBLISHED_NAMES = publishedNames();

  /** Made once, at the first request, since anyone may ask for it. */
  private static final ApiResponse DESCRIPTION = ApiResponse.json(describe());

  private OpenApi() {}

  public static ApiResponse reply() {
    return DESCRIPTION;
  }

  private static Properties publishedNames() {
    try (InputStream in = OpenApi.class.getResourceAsStream("schema-names.properties")) {
      Properties names = new Properties();
      names.load(in);
      return names;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static String schemaName(Class<?> type) {
    String name = type.getName().replaceAll(".*\\.", "").replace('$', '.');
    return PUBLISHED_NAMES.getProperty(name, name);
  }

  private static ObjectNode describe() {
    try (InputStream in = requireNonNull(OpenApi.class.getResourceAsStream("openapi.yaml"))) {
      ObjectNode description =
          ApiJson.read(ApiJson.bytes(new Yaml().loadAs(in, Object.class)), ObjectNode.class);
      for (Route route : Route.values()) {
        String method = route.method().toLowerCase(Locale.ROOT);
        if (description.path("paths").path(route.path()).get(method)
            instanceof ObjectNode operation) {
          complete(operation, route);
        }
      }
      SchemaBuilder schemas = generator().buildMultipleSchemaDefinitions();
      for (JsonNode user : description.findParents("$ref")) {
        String reference = user.path("$ref").asText();
        if (reference.startsWith(SCHEMAS)) {
          Class<?> type =
              Class.forName(PACKAGE + reference.substring(SCHEMAS.length()).replace('.', '$'));
          schemas.createSchemaReference(type);
          ((ObjectNode) user).put("$ref", SCHEMAS + schemaName(type));
        }
      }
      description
          .withObject("/components")
          .set("schemas", schemas.collectDefinitions("components/schemas"));
      return description;
    } catch (IOException | ClassNotFoundException e) {
      throw new IllegalStateException("the API's description does not fit its records", e);
    }
  }

  private static void complete(ObjectNode operation, Route route) {
    operation.put("x-role", route.permission().toString());
    if (route.permission() == Permission.NONE) {
      operation.putArray("security");
    }
    for (String name : route.parameters()) {
      operation.withArray("parameters").addObject().put("$ref", "#/components/parameters/" + name);
    }
    operation.withObject("/responses/default").put("$ref", "#/components/responses/Problem");
  }

  private static SchemaGenerator generator() {
    SchemaGeneratorConfigBuilder config =
        new SchemaGeneratorConfigBuilder(SchemaVersion.DRAFT_2020_12, OptionPreset.PLAIN_JSON)
            .with(
                Option.DEFINITIONS_FOR_ALL_OBJECTS,
                Option.MAP_VALUES_AS_ADDITIONAL_PROPERTIES,
                Option.NULLABLE_ALWAYS_AS_ANYOF,
                Option.INLINE_NULLABLE_SCHEMAS)
            .with(
                new JacksonModule(
                    JacksonOption.FLATTENED_ENUMS_FROM_JSONVALUE,
                    JacksonOption.FLATTENED_ENUMS_FROM_JSONPROPERTY,
                    JacksonOption.INLINE_TRANSFORMED_SUBTYPES,
                    JacksonOption.SKIP_SUBTYPE_LOOKUP));
    config
        .forFields()
        .withNullableCheck(
            field ->
                !field.isFakeContainerItemScope()
                    && field.getRawMember().getAnnotatedType().isAnnotationPresent(Nullable.class));
    config
        .forTypesInGeneral()
        .withCustomDefinitionProvider(OpenApi::customDefinition)
        // Fields stay in the order of their record.
        .withPropertySorter((unusedFirst, unusedSecond) -> 0)
        .withDefinitionNamingStrategy((key, context) -> schemaName(key.getType().getErasedType()));
    return new SchemaGenerator(config.build());
  }

  /**
   * Clients are generated from the names, so a sealed interface has one, and a text or a map has
   * none.
   */
  private static @Nullable CustomDefinition customDefinition(
      ResolvedType type, SchemaGenerationContext context) {
    ObjectNode schema = context.getGeneratorConfig().createObjectNode();
    if (WRITTEN_AS_TEXT.contains(type.getErasedType())) {
      return new CustomDefinition(schema.put("type", "string"), /* meantToBeInline= */ true);
    }
    if (type.isInstanceOf(Map.class)) {
      ResolvedType values = type.typeParametersFor(Map.class).get(1);
      schema
          .put("type", "object")
          .set("additionalProperties", context.createDefinitionReference(values));
      return new CustomDefinition(schema, /* meantToBeInline= */ true);
    }
    if (!type.isInterface() || !type.getErasedType().isSealed()) {
      return null;
    }
    for (Class<?> choice : type.getErasedType().getPermittedSubclasses()) {
      schema
          .withArray("oneOf")
          .add(context.createDefinitionReference(context.getTypeContext().resolve(choice)));
    }
    return new CustomDefinition(schema);
  }
}
