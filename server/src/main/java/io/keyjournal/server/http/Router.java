package io.keyjournal.server.http;

import io.keyjournal.api.Route;
import io.keyjournal.api.client.ApiResponse;
import io.keyjournal.core.operation.UnavailableException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/** What answers each route. The listener opens first, and routes join as their parts start. */
public final class Router {
  private final Map<Route, Function<Call, ApiResponse>> endpoints = new ConcurrentHashMap<>();

  public void reply(Route route, Function<Call, ApiResponse> endpoint) {
    endpoints.put(route, endpoint);
  }

  /** For an endpoint whose answer is a record of the API. */
  public void json(Route route, Function<Call, Record> endpoint) {
    reply(route, endpoint.andThen(ApiResponse::json));
  }

  ApiResponse answer(Call call) {
    Function<Call, ApiResponse> endpoint = endpoints.get(call.route());
    if (endpoint == null) {
      throw new UnavailableException("the service is starting");
    }
    return endpoint.apply(call);
  }
}
