package io.keyjournal.server.routes;

import io.keyjournal.api.GuardStatus;
import io.keyjournal.api.GuardedValue;
import io.keyjournal.api.Keyed;
import io.keyjournal.api.Route;
import io.keyjournal.config.Config;
import io.keyjournal.core.KeyFilter;
import io.keyjournal.http.ProblemException;
import io.keyjournal.http.WebServer;
import io.keyjournal.server.metrics.VaultMonitor;
import io.keyjournal.vault.Vault;
import io.keyjournal.wire.Item;
import java.util.Base64;
import java.util.List;

/** Serves the vault's values, and says what is guarded. */
public final class GuardRoutes {
  private GuardRoutes() {}

  /** For a sink that guards nothing. */
  public static void addNoneTo(WebServer web) {
    for (Route route : List.of(Route.GUARD, Route.GUARDED)) {
      web.reply(
          route,
          call -> {
            throw new ProblemException(404, "the sink guards no keys: start it with --guard");
          });
    }
  }

  public static void addTo(WebServer web, Config config, Vault vault, VaultMonitor watch) {
    KeyFilter keys = config.guard().keys();
    web.json(
        Route.GUARD,
        call ->
            new GuardStatus(
                config.pool().name(), keys.match(), keys.exclude(), watch.counts().orElse(null)));
    web.json(
        Route.GUARDED,
        call ->
            vault
                .find(call.query().key())
                .map(GuardRoutes::value)
                .orElseThrow(
                    () -> new ProblemException(404, "the vault has no value for this key")));
  }

  private static GuardedValue value(Item item) {
    long now = System.currentTimeMillis();
    return new GuardedValue(
        Keyed.text(item.key()),
        Keyed.base64(item.key()),
        Base64.getEncoder().encodeToString(item.value()),
        Integer.toUnsignedLong(item.flags()),
        item.deadline().toTtl(now / 1000, now),
        item.deadline().instant().orElse(null));
  }
}
