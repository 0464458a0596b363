package io.keyjournal.index.purge;

import io.keyjournal.core.Key;
import io.keyjournal.core.KeyFilter;
import io.keyjournal.core.Server;
import io.keyjournal.core.Unreachable;
import io.keyjournal.core.operation.Progress;
import io.keyjournal.index.Contact;
import io.keyjournal.index.entry.Entry;
import io.keyjournal.wire.ConnectionSettings;
import io.keyjournal.wire.Crawl;
import io.keyjournal.wire.CrawlForbiddenException;
import io.keyjournal.wire.EachServer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Function;

/** The servers of one purge or preview, and which of them have fallen short. */
final class Target implements AutoCloseable {
  private static final int BATCH = 10_000;

  private final ConnectionSettings settings;
  private final Map<String, Contact> contacts = new LinkedHashMap<>();
  private final Map<Contact, Crawl> crawls = new ConcurrentHashMap<>();
  private final Set<Server> uncrawlable = ConcurrentHashMap.newKeySet();

  Target(List<Server> servers, ConnectionSettings settings) {
    this.settings = settings;
    servers.forEach(server -> contacts.put(server.name(), new Contact(server, settings)));
  }

  /** The keys of the entries on this purge's servers, in the order given. */
  Map<Contact, List<Key>> keysByServer(List<Entry> entries) {
    Map<Contact, List<Key>> keys = new HashMap<>();
    for (Entry entry : entries) {
      Contact server = contacts.get(entry.server());
      if (server != null) {
        keys.computeIfAbsent(server, s -> new ArrayList<>()).add(entry.key());
      }
    }
    return keys;
  }

  /** Runs a task for all the servers at once. */
  <T> List<T> onEach(Function<Contact, T> task) {
    return EachServer.run(
            contacts.values().stream().map(Contact::server).toList(),
            server -> task.apply(contacts.get(server.name())))
        .results();
  }

  /** Has every server begin to list its keys, into a spool, while the caller does other work. */
  void startCrawls(Progress progress) {
    onEach(
        contact -> {
          try {
            contact.attempt(
                () -> crawls.put(contact, Crawl.start(contact.server(), settings, progress)));
          } catch (CrawlForbiddenException forbidden) {
            uncrawlable.add(contact.server());
          }
          return contact;
        });
  }

  /**
   * Hands over the matches in a server's crawl, and returns whether it listed all that it holds.
   */
  boolean readCrawl(Contact contact, KeyFilter filter, Consumer<List<Key>> batches) {
    Crawl crawl = crawls.remove(contact);
    if (crawl == null) {
      return false;
    }
    try (crawl) {
      contact.attempt(() -> read(crawl, filter, batches));
    }
    return contact.failure().isEmpty();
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
    return contacts.values().stream().flatMap(contact -> contact.failure().stream()).toList();
  }

  List<Server> uncrawlable() {
    return uncrawlable.stream().sorted().toList();
  }

  @Override
  public void close() {
    crawls.values().forEach(Crawl::close);
    contacts.values().forEach(Contact::close);
  }
}
