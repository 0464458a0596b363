package io.keyjournal.producer.pattern;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.code.yanf4j.core.Session;
import io.keyjournal.core.operation.BadInputException;
import java.net.InetSocketAddress;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeoutException;
import java.util.stream.IntStream;
import net.rubyeye.xmemcached.MemcachedClient;
import net.rubyeye.xmemcached.XMemcachedClient;
import net.rubyeye.xmemcached.exception.MemcachedException;
import net.rubyeye.xmemcached.impl.MemcachedConnector;
import org.jspecify.annotations.Nullable;

/**
 * One hot value, kept as many copies so that no single server takes all of its reads. A copy's key
 * is {@code <key>:copy:<n>}, with the numbers chosen so that each server gets as many as any other,
 * give or take one. Thread-safe.
 */
public final class SpreadKey {
  private static final int DEFAULT_COPIES = 30;
  private static final int MAX_COPIES = 1000;
  private static final int CANDIDATES_PER_COPY = 4;

  private record Layout(Set<InetSocketAddress> servers, List<String> keys) {}

  @FunctionalInterface
  private interface Write {
    boolean to(String key) throws MemcachedException, TimeoutException, InterruptedException;
  }

  private final MemcachedClient client;
  private final String key;
  private final int copies;
  private volatile @Nullable Layout layout;

  /** With 30 copies. */
  public SpreadKey(MemcachedClient client, String key) {
    this(client, key, DEFAULT_COPIES);
  }

  /** Every reader and writer of the key must use the same number of copies. */
  public SpreadKey(MemcachedClient client, String key, int copies) {
    if (copies < 1 || copies > MAX_COPIES) {
      throw new BadInputException("a spread key has 1 to " + MAX_COPIES + " copies");
    }
    this.client = client;
    this.key = key;
    this.copies = copies;
  }

  /** Reads a random copy. If that misses, it asks for all the others at once. */
  @SuppressWarnings("TypeParameterUnusedInFormals") // As the client's own get.
  public <T> @Nullable T get() throws MemcachedException, TimeoutException, InterruptedException {
    List<String> keys = keys();
    T value = client.get(keys.get(ThreadLocalRandom.current().nextInt(copies)));
    return value != null ? value : client.<T>get(keys).values().stream().findAny().orElse(null);
  }

  /** Writes every copy, and returns whether all were stored. */
  public boolean set(int ttl, Object value)
      throws MemcachedException, TimeoutException, InterruptedException {
    return toEveryCopy(copy -> client.set(copy, ttl, value)) == copies;
  }

  /** Deletes every copy, and returns whether there was any. */
  public boolean delete() throws MemcachedException, TimeoutException, InterruptedException {
    return toEveryCopy(client::delete) > 0;
  }

  /** A server that fails does not keep the others' copies stale: its failure is thrown last. */
  private int toEveryCopy(Write write)
      throws MemcachedException, TimeoutException, InterruptedException {
    Set<String> chosen = Set.copyOf(keys());
    Set<Optional<InetSocketAddress>> silent = new HashSet<>();
    int done = 0;
    Exception failure = null;
    for (String copy : candidates()) {
      try {
        if (!chosen.contains(copy)) {
          // It was a copy if the pool was once different, and would be again if that came back.
          client.deleteWithNoReply(copy);
        } else if (!silent.contains(serverOf(copy)) && write.to(copy)) {
          done++;
        }
      } catch (MemcachedException e) {
        failure = e;
      } catch (TimeoutException e) {
        failure = e;
        silent.add(serverOf(copy));
      }
    }
    if (failure instanceof TimeoutException timeout) {
      throw timeout;
    }
    if (failure != null) {
      throw (MemcachedException) failure;
    }
    return done;
  }

  /** The keys of the copies on the pool as it is now. */
  public List<String> keys() {
    Set<InetSocketAddress> servers = Set.copyOf(client.getAvailableServers());
    Layout known = layout;
    if (known == null || !known.servers.equals(servers)) {
      known = new Layout(servers, deal(candidatesByServer()));
      layout = known;
    }
    return known.keys;
  }

  private List<String> candidates() {
    return IntStream.range(0, copies * CANDIDATES_PER_COPY)
        .mapToObj(n -> key + ":copy:" + n)
        .toList();
  }

  private Collection<List<String>> candidatesByServer() {
    Map<Optional<InetSocketAddress>, List<String>> byServer = new LinkedHashMap<>();
    for (String candidate : candidates()) {
      byServer.computeIfAbsent(serverOf(candidate), server -> new ArrayList<>()).add(candidate);
    }
    return byServer.values();
  }

  /** Takes one key of each server in turn. */
  private List<String> deal(Collection<List<String>> byServer) {
    List<String> keys = new ArrayList<>();
    for (int round = 0; keys.size() < copies; round++) {
      for (List<String> candidates : byServer) {
        if (round < candidates.size() && keys.size() < copies) {
          keys.add(candidates.get(round));
        }
      }
    }
    return Collections.unmodifiableList(keys);
  }

  private Optional<InetSocketAddress> serverOf(String copy) {
    String provided =
        client instanceof XMemcachedClient known ? known.getKeyProvider().process(copy) : copy;
    String wire = client.isSanitizeKeys() ? URLEncoder.encode(provided, UTF_8) : provided;
    return Optional.ofNullable(((MemcachedConnector) client.getConnector()).findSessionByKey(wire))
        .map(Session::getRemoteSocketAddress);
  }
}
