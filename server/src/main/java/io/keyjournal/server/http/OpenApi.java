package io.keyjournal.server.http;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.keyjournal.api.ApiJson;
import io.keyjournal.api.client.ApiResponse;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import org.yaml.snakeyaml.Yaml;

/** The API's description: its routes as written by hand, and its schemas from the records. */
public final class OpenApi {
  private OpenApi() {}

  public static ApiResponse reply() {
    try (InputStream in = requireNonNull(OpenApi.class.getResourceAsStream("openapi.yaml"))) {
      ObjectNode description =
          ApiJson.read(ApiJson.bytes(new Yaml().loadAs(in, Object.class)), ObjectNode.class);
      ApiSchemas schemas = new ApiSchemas(description.withObject("/components/schemas"));
      description.findValuesAsText("$ref").stream()
          .filter(reference -> reference.startsWith(ApiSchemas.REFERENCE))
          .forEach(reference -> schemas.add(reference.substring(ApiSchemas.REFERENCE.length())));
      return ApiResponse.json(description);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
