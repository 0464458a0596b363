package io.keyjournal.http;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import io.keyjournal.api.ApiJson;
import io.keyjournal.api.Caller;
import io.keyjournal.api.Route;
import java.io.IOException;
import org.eclipse.jetty.http.HttpFields;
import org.eclipse.jetty.server.Request;
import org.jspecify.annotations.Nullable;

/** One request that has been let in, and has arrived whole. */
public final class IncomingRequest {
  /** Above a full batch of events. A body of tiny values would take 30 times its size to bind. */
  private static final int MAX_JSON_TOKENS = 200_000;

  private static final JsonFactory JSON = new JsonFactory();

  private final Route route;
  private final HttpFields headers;
  private final String address;
  private final String id;
  private final Caller caller;
  private final Query query;
  private final byte[] body;

  IncomingRequest(Route route, Request request, String id, Caller caller, byte[] body) {
    this.route = route;
    this.id = id;
    this.caller = caller;
    this.body = body;
    headers = request.getHeaders();
    address = Request.getRemoteAddr(request);
    query = new Query(requireNonNullElse(request.getHttpURI().getQuery(), ""), route.parameters());
  }

  public Route route() {
    return route;
  }

  public Query query() {
    return query;
  }

  public Caller caller() {
    return caller;
  }

  /** The caller for a log: the token's holder or role, and the address that it called from. */
  public String who() {
    String name = caller.tokens() ? requireNonNullElse(caller.name(), caller.role()) : "anonymous";
    return name + " at " + address;
  }

  public String id() {
    return id;
  }

  public @Nullable String header(String name) {
    return headers.get(name);
  }

  public <T> T body(Class<T> type) {
    if (body.length > MAX_JSON_TOKENS && hasTooManyTokens()) {
      throw new ProblemException(
          413, "a body may have at most " + MAX_JSON_TOKENS + " names, values and brackets");
    }
    return ApiJson.readRequest(body, type);
  }

  public byte[] body() {
    return body;
  }

  /** Whether its body is small enough to be read whatever the load. */
  public boolean isSmall() {
    return body.length <= HttpExchange.SMALL_BYTES;
  }

  private boolean hasTooManyTokens() {
    try (JsonParser json = JSON.createParser(body)) {
      int count = 0;
      while (count <= MAX_JSON_TOKENS && json.nextToken() != null) {
        count++;
      }
      return count > MAX_JSON_TOKENS;
    } catch (IOException malformed) {
      // Binding stops at the same place, and explains it.
      return false;
    }
  }
}
