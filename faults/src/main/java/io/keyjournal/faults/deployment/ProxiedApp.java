package io.keyjournal.faults.deployment;

import io.keyjournal.faults.model.AppCallRule;
import io.keyjournal.faults.model.HistoryEntry.Read;
import io.keyjournal.faults.model.HistoryLog;
import io.keyjournal.faults.model.KeyFamily;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import net.rubyeye.xmemcached.MemcachedClient;
import net.rubyeye.xmemcached.XMemcachedClientBuilder;
import net.rubyeye.xmemcached.utils.AddrUtil;

/**
 * An app without the library, which calls through the proxy. It has nothing to lose, so it runs in
 * this process, and its calls are noted under the name of the proxy's life.
 */
public final class ProxiedApp implements AutoCloseable {
  private static final List<KeyFamily> GUARDED =
      Stream.concat(AppWorkload.GUARDED.stream(), Stream.of(KeyFamily.LOGIN)).toList();

  private final ProxyProcess proxy;
  private final HistoryLog notes;
  private final Workers workers = new Workers();
  private final List<MemcachedClient> caches = new ArrayList<>();
  private final Map<String, AppClient> forGuarded = new HashMap<>();
  private final CallGenerator onRequest;

  /** Replies keep their order, so each thread has a connection of its own, as in PHP. */
  ProxiedApp(ProxyProcess proxy, HistoryLog notes, int number, long seed) {
    this.proxy = proxy;
    this.notes = notes;
    AppWorkload load = new AppWorkload(workers, proxy::life, number, seed);
    for (String server : KeyFamily.SERVERS) {
      boolean first = server.equals(KeyFamily.SERVERS.get(0));
      AppClient guarded = connect(server, /* binary= */ first);
      forGuarded.put(server, guarded);
      load.keepCalling(guarded, GUARDED, server, 50);
      load.keepCalling(connect(server, /* binary= */ !first), AppWorkload.UNGUARDED, server, 50);
    }
    onRequest = load.newThread(GUARDED);
    workers.repeat(() -> 200, proxy::noteDelivery);
  }

  /** Whether a set of a guarded key succeeds. For one thread. */
  public boolean stores(String key) {
    return clientFor(key).write(onRequest.lastingSet(key));
  }

  /** Whether a guarded key has a value, by the first get that does not fail. */
  public boolean finds(String key) {
    AtomicBoolean found = new AtomicBoolean();
    Wait.until(
        "the proxy answers",
        () -> {
          Optional<Read> read = clientFor(key).read(key);
          found.set(read.map(Read::version).isPresent());
          return read.isPresent();
        });
    return found.get();
  }

  private AppClient clientFor(String key) {
    return Objects.requireNonNull(forGuarded.get(KeyFamily.serverOf(key)));
  }

  private AppClient connect(String server, boolean binary) {
    XMemcachedClientBuilder builder =
        new XMemcachedClientBuilder(AddrUtil.getAddresses(proxy.addressFor(server).name()));
    AppClient.configure(builder, binary, AppCallRule.PROXIED_TIMEOUT_MILLIS);
    builder.setSelectorPoolSize(1);
    try {
      MemcachedClient cache = builder.build();
      caches.add(cache);
      return new AppClient(proxy::life, Optional.empty(), cache, Optional.empty(), notes);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() {
    workers.close();
    try {
      for (MemcachedClient cache : caches) {
        cache.shutdown();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
