package io.keyjournal.proxy;

import static java.util.Objects.requireNonNull;

import io.keyjournal.core.Key;
import io.keyjournal.core.Server;
import io.keyjournal.recorder.KeyGuard;
import io.keyjournal.wire.placement.Placement;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Where the keys go that arrive at one address. Thread-safe. */
final class ListenerRouting implements RequestParser.Routing {
  /** By their numbers in the {@link ProxySite}. */
  final List<Integer> servers;

  private final ProxySite site;
  private final Map<Server, Integer> numbers = new HashMap<>();
  private final @Nullable Placement placement;
  private final @Nullable KeyGuard guard;
  private final int first;

  ListenerRouting(ProxySite site, List<Server> behind, @Nullable Placement placement) {
    this.site = site;
    this.placement = placement;
    guard = site.recorder.guard().orElse(null);
    behind.forEach(server -> numbers.put(server, site.servers.indexOf(server)));
    servers = behind.stream().map(numbers::get).toList();
    first = servers.get(0);
  }

  boolean isPool() {
    return placement != null;
  }

  int ownerOf(byte[] key) {
    return placement == null ? first : requireNonNull(numbers.get(placement.locate(Key.wrap(key))));
  }

  @Override
  public int route(byte[] key) {
    return guard != null && guard.covers(key) && !site.excluded.matches(key)
        ? GUARDED
        : ownerOf(key);
  }

  @Override
  public int maxValueSize() {
    return site.largestItemLimit();
  }
}
