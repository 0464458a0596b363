package io.keyjournal.server.routes;

import io.keyjournal.api.GuardStatus;
import io.keyjournal.api.GuardedValue;
import io.keyjournal.api.Keyed;
import io.keyjournal.api.Route;
import io.keyjournal.config.Config;
import io.keyjournal.core.KeyFilter;
import io.keyjournal.server.http.Refusal;
import io.keyjournal.server.http.Router;
import io.keyjournal.server.metrics.VaultWatch;
import io.keyjournal.vault.Vault;
import io.keyjournal.wire.Item;
import java.util.Base64;
import java.util.List;

/** Serves the vault's values, and says what is guarded. */
public final class GuardRoutes {
  private GuardRoutes() {}

  /** For a sink that guards nothing. */
  public static void addNoneTo(Router router) {
    for (Route route : List.of(Route.GUARD, Route.GUARDED)) {
      router.reply(
          route,
          call -> {
            throw new Refusal(404, "the sink guards no keys: start it with --guard");
          });
    }
  }

  public static void addTo(Router router, Config config, Vault vault, VaultWatch watch) {
    KeyFilter keys = config.guard().keys();
    router.json(
        Route.GUARD,
        call ->
            new GuardStatus(
                config.pool().name(), keys.match(), keys.exclude(), watch.counts().orElse(null)));
    router.json(
        Route.GUARDED,
        call ->
            vault
                .find(call.query().key())
                .map(GuardRoutes::value)
                .orElseThrow(() -> new Refusal(404, "the vault has no value for this key")));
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
