package io.keyjournal.faults.load;

import io.keyjournal.core.Lease;
import io.keyjournal.faults.deployment.CacheServer;
import io.keyjournal.faults.model.HistoryEntry.Outcome;
import io.keyjournal.faults.model.HistoryEntry.Read;
import io.keyjournal.faults.model.HistoryEntry.Source;
import io.keyjournal.faults.model.HistoryEntry.Write;
import io.keyjournal.faults.model.HistoryLog;
import io.keyjournal.faults.model.Span;
import io.keyjournal.faults.model.Version;
import io.keyjournal.testkit.TextClient;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A client without the library, straight to one server. For one thread. */
public final class PlainClient implements AutoCloseable {
  private final CacheServer cache;
  private @Nullable TextClient connection;

  public PlainClient(CacheServer cache) {
    this.cache = cache;
  }

  /** Reads without touching the LRU. A lease is a miss. */
  public Read read(Source source, String key) {
    long start = System.currentTimeMillis();
    TextClient.Item item = ask(client -> client.get(key)).filter(PlainClient::isValue).orElse(null);
    long end = System.currentTimeMillis();
    if (item == null) {
      return new Read(source, key, start, end, null, null);
    }
    Span expiry =
        item.ttl() < 0 ? Span.NEVER : new Span(start, end).plusTtl(Math.max(1, item.ttl()));
    return new Read(
        source, key, start, end, Version.of(key, item.value(), (int) item.flags()), expiry);
  }

  private static boolean isValue(TextClient.Item item) {
    return !Lease.is((int) item.flags(), item.value(), 0, item.value().length);
  }

  /** Notes what the server holds of these keys, for as long as it answers. */
  void sweep(List<String> keys, HistoryLog notes) {
    try {
      keys.forEach(key -> notes.add(read(Source.SERVER, key)));
    } catch (UncheckedIOException down) {
      // The next sweep will see what came of it.
    }
  }

  void write(Write write, HistoryLog notes) {
    notes.add(write);
    try {
      notes.add(write.answered(ask(client -> send(client, write))));
    } catch (UncheckedIOException e) {
      notes.add(write.ended(write.op(), Outcome.UNKNOWN));
    }
  }

  private static boolean send(TextClient client, Write write) {
    String key = write.key();
    return switch (write.op()) {
      case SET -> {
        Version fresh = new Version(write.id(), 0);
        client.set(key, Integer.toUnsignedLong(fresh.flags(key)), write.ttl(), fresh.bytes(key));
        yield true;
      }
      case UPDATE ->
          client
              .ask("append " + key + " 0 0 " + Version.SUFFIX.length() + "\r\n" + Version.SUFFIX)
              .equals("STORED");
      case TOUCH -> client.ask("touch " + key + " " + write.ttl()).equals("TOUCHED");
      case DELETE -> {
        client.delete(key);
        yield true;
      }
    };
  }

  private <T> T ask(Function<TextClient, T> question) {
    try {
      if (connection == null) {
        connection = cache.connect();
      }
      return question.apply(connection);
    } catch (UncheckedIOException e) {
      close();
      throw e;
    }
  }

  @Override
  public void close() {
    if (connection != null) {
      connection.close();
      connection = null;
    }
  }
}
