package io.keyjournal.index.purge;

import io.keyjournal.core.Key;
import io.keyjournal.core.KeyFilter;
import io.keyjournal.core.Server;
import io.keyjournal.core.Unreachable;
import io.keyjournal.core.operation.Progress;
import io.keyjournal.index.entry.Entry;
import io.keyjournal.wire.ConnectionSettings;
import io.keyjournal.wire.Crawl;
import io.keyjournal.wire.CrawlForbiddenException;
import io.keyjournal.wire.ServerPool;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/** The servers of one purge or preview, and which of them have fallen short. */
final class Target implements AutoCloseable {
  private static final int BATCH = 10_000;

  private final ConnectionSettings settings;
  private final ServerPool pool;
  private final Map<String, Server> byName = new HashMap<>();
  private final Map<Server, Crawl> crawls = new ConcurrentHashMap<>();
  private final Set<Server> uncrawlable = ConcurrentHashMap.newKeySet();

  Target(List<Server> servers, ConnectionSettings settings) {
    this.settings = settings;
    pool = new ServerPool(servers, settings);
    servers.forEach(server -> byName.put(server.name(), server));
  }

  /** The keys of the entries on this purge's servers, in the order given. */
  Map<Server, List<Key>> keysByServer(List<Entry> entries) {
    Map<Server, List<Key>> keys = new HashMap<>();
    for (Entry entry : entries) {
      Server server = byName.get(entry.server());
      if (server != null) {
        keys.computeIfAbsent(server, s -> new ArrayList<>()).add(entry.key());
      }
    }
    return keys;
  }

  ServerPool pool() {
    return pool;
  }

  /** Has every server begin to list its keys, into a spool, while the caller does other work. */
  void startCrawls(Progress progress) {
    pool.onEach(
        server -> {
          try {
            crawls.put(server, Crawl.start(server, settings, progress));
          } catch (CrawlForbiddenException forbidden) {
            uncrawlable.add(server);
          }
          return server;
        });
  }

  /**
   * Hands over the matches in a server's crawl, and returns whether it listed all that it holds.
   */
  boolean readCrawl(Server server, KeyFilter filter, Consumer<List<Key>> batches) {
    Crawl crawl = crawls.remove(server);
    if (crawl == null) {
      return false;
    }
    try (crawl) {
      pool.attempt(server, () -> read(crawl, filter, batches));
    }
    return pool.isReachable(server);
  }

  private static void read(Crawl crawl, KeyFilter filter, Consumer<List<Key>> batches) {
    List<Key> keys = new ArrayList<>();
    for (Crawl.Entry item = crawl.next(); item != null; item = crawl.next()) {
      if (filter.matches(item.key()) && keys.add(item.key()) && keys.size() == BATCH) {
        batches.accept(keys);
        keys = new ArrayList<>();
      }
    }
    batches.accept(keys);
  }

  List<Unreachable> unreachable() {
    return pool.unreachable();
  }

  List<Server> uncrawlable() {
    return uncrawlable.stream().sorted().toList();
  }

  @Override
  public void close() {
    crawls.values().forEach(Crawl::close);
    pool.close();
  }
}
