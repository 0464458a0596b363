package io.keyjournal.server.http;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import org.yaml.snakeyaml.Yaml;

/** The API's description. It is kept by hand, and a test holds it against routes and records. */
public final class OpenApi {
  private OpenApi() {}

  public static Reply reply() {
    try (InputStream in = requireNonNull(OpenApi.class.getResourceAsStream("openapi.yaml"))) {
      return Reply.json(new Yaml().loadAs(in, Object.class));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
