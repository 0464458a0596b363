package io.keyjournal.server.http;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.keyjournal.api.ApiJson;
import io.keyjournal.api.JobType;
import io.keyjournal.api.Route;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class OpenApiTest {
  private final JsonNode description = ApiJson.read(OpenApi.reply().body(), JsonNode.class);

  private JsonNode resolved(JsonNode node) {
    return node.has("$ref") ? description.at(node.get("$ref").asText().substring(1)) : node;
  }

  private static Stream<Route> publicRoutes() {
    return Stream.of(Route.values()).filter(route -> !route.path().startsWith("/internal/"));
  }

  private static String line(String method, String path, Object role, List<String> parameters) {
    return method.toUpperCase(Locale.ROOT) + " " + path + " " + role + " " + parameters;
  }

  @Test
  void describesEveryRouteWithItsRoleAndParametersAndNoOther() {
    List<String> described = new ArrayList<>();
    for (Map.Entry<String, JsonNode> path : description.get("paths").properties()) {
      for (Map.Entry<String, JsonNode> operation : path.getValue().properties()) {
        List<String> parameters =
            operation
                .getValue()
                .path("parameters")
                .valueStream()
                .map(this::resolved)
                .filter(parameter -> parameter.get("in").asText().equals("query"))
                .map(parameter -> parameter.get("name").asText())
                .toList();
        described.add(
            line(
                operation.getKey(),
                path.getKey(),
                operation.getValue().get("x-role").asText(),
                parameters));
      }
    }

    assertThat(described)
        .containsExactlyInAnyOrderElementsOf(
            publicRoutes()
                .map(r -> line(r.method(), r.path(), r.permission(), r.parameters()))
                .toList());
  }

  @Test
  void everyReferenceResolves() {
    assertThat(description.findParents("$ref"))
        .hasSizeGreaterThan(100)
        .allSatisfy(
            reference -> assertThat(resolved(reference).isObject()).as("%s", reference).isTrue());
  }

  @Test
  void schemasFollowTheRecords() {
    JsonNode schemas = description.at("/components/schemas");
    assertThat(schemas.at("/KeyEntry/properties/expiresAt").toString())
        .isEqualTo(
            "{\"anyOf\":[{\"type\":\"null\"},{\"type\":\"string\",\"format\":\"date-time\"}]}");
    assertThat(schemas.at("/JobRequest/oneOf")).hasSize(JobType.values().length);
    assertThat(schemas.at("/Taken/properties/type/const").asText()).isEqualTo("snapshot");
    assertThat(schemas.at("/Job.State/enum/0").asText()).isEqualTo("queued");
    assertThat(schemas.at("/JobRequest.Restore/properties/map").toString())
        .isEqualTo("{\"type\":\"object\",\"additionalProperties\":{\"type\":\"string\"}}");
    assertThat(schemas.fieldNames()).toIterable().allMatch(name -> name.matches("[A-Za-z.]+"));
  }
}
