package io.keyjournal.server.routes;

import io.keyjournal.api.Route;
import io.keyjournal.config.Config;
import io.keyjournal.core.NamespaceVersion;
import io.keyjournal.journal.Journal;
import io.keyjournal.server.http.Query;
import io.keyjournal.server.http.Router;
import io.keyjournal.server.jobs.JobLog;
import io.keyjournal.server.operations.Operations;
import java.util.Optional;

/** The routes that go straight to the pool's servers. */
public final class ServerRoutes {
  private ServerRoutes() {}

  public static void addTo(Router router, Config config, Journal journal) {
    router.json(Route.LOCATE, call -> Operations.locate(config, call.query().key()));
    router.json(
        Route.NAMESPACE_BUMP,
        call -> {
          String name = call.query().required("name", text -> text);
          Query.parse("name", () -> NamespaceVersion.keyOf(name));
          String keyPrefix = call.query().one("keyPrefix", text -> text).orElse("");
          JobLog.asked("a namespace bump", call.who());
          return Operations.bump(config, Optional.of(journal), name, keyPrefix);
        });
  }
}
