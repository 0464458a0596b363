package io.keyjournal.cli.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.keyjournal.core.Key;
import io.keyjournal.core.operation.BadInputException;
import io.keyjournal.server.http.Query;
import io.keyjournal.server.http.Route;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A path of the API with its query. Whatever is added to it stays text. */
public record Target(String path, String query) {
  public Target(Route route) {
    this(route.path(), "");
  }

  public static Target job(String id) {
    if (!id.matches("[\\w-][\\w.:-]*")) {
      throw new BadInputException("'" + id + "' is not the id of a job");
    }
    return new Target(Route.JOB.path().replace("{id}", id), "");
  }

  /** Adds a parameter, unless its value is null. */
  public Target with(String name, @Nullable Object value) {
    if (value == null) {
      return this;
    }
    byte[] bytes = value instanceof Key key ? key.bytes() : value.toString().getBytes(UTF_8);
    return new Target(
        path, query + (query.isEmpty() ? "?" : "&") + name + "=" + Query.encode(bytes));
  }

  public Target withEach(String name, List<String> values) {
    Target target = this;
    for (String value : values) {
      target = target.with(name, value);
    }
    return target;
  }
}
