package io.keyjournal.http;

import static java.util.Objects.requireNonNullElse;

import io.javalin.http.Context;
import io.keyjournal.api.ApiJson;
import io.keyjournal.api.Caller;
import io.keyjournal.api.Route;
import io.keyjournal.core.operation.BadInputException;
import io.keyjournal.core.operation.Causes;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** One request that has been let in. */
public final class IncomingRequest {
  static final int MAX_BODY_BYTES = 8 << 20;

  private final Route route;
  private final Context context;
  private final Caller caller;
  private final Query query;

  IncomingRequest(Route route, Context context, Caller caller) {
    this.route = route;
    this.context = context;
    this.caller = caller;
    query = new Query(requireNonNullElse(context.queryString(), ""), route.parameters());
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
    return name + " at " + context.req().getRemoteAddr();
  }

  public String id() {
    return context.pathParam("id");
  }

  public @Nullable String header(String name) {
    return context.header(name);
  }

  public <T> T body(Class<T> type) {
    return ApiJson.readRequest(body(), type);
  }

  public byte[] body() {
    if (context.req().getContentLengthLong() > MAX_BODY_BYTES) {
      throw tooLarge();
    }
    try {
      byte[] body = context.req().getInputStream().readNBytes(MAX_BODY_BYTES + 1);
      if (body.length > MAX_BODY_BYTES) {
        throw tooLarge();
      }
      return body;
    } catch (IOException e) {
      throw new BadInputException("the body did not arrive whole: " + Causes.describe(e), e);
    }
  }

  private static ProblemException tooLarge() {
    return new ProblemException(413, "a body may have at most " + (MAX_BODY_BYTES >> 20) + " MiB");
  }
}
