package io.keyjournal.cli.sites;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.keyjournal.embedded.Ports;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.TimeoutException;
import net.rubyeye.xmemcached.MemcachedClient;
import net.rubyeye.xmemcached.XMemcachedClientBuilder;
import net.rubyeye.xmemcached.exception.MemcachedException;

/** A {@link WebSite} on plain Xmemcached, without the library. */
record XmemcachedSite(MemcachedClient cache) {
  static final String GUARDED = "session:*";
  private static final int TTL = 3600;

  static WebSite start(String proxy) {
    try {
      XmemcachedSite site = new XmemcachedSite(new XMemcachedClientBuilder(proxy).build());
      HttpServer web =
          HttpServer.create(
              new InetSocketAddress(InetAddress.getLoopbackAddress(), Ports.free()), 0);
      web.createContext("/", site::answer);
      web.start();
      return new WebSite(
          "xmemcached", web.getAddress().getPort(), false, () -> "", () -> site.stop(web));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void stop(HttpServer web) {
    web.stop(0);
    try {
      cache.shutdown();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void answer(HttpExchange call) throws IOException {
    try {
      byte[] body = page(call).getBytes(UTF_8);
      call.sendResponseHeaders(200, body.length);
      call.getResponseBody().write(body);
    } catch (TimeoutException | InterruptedException | MemcachedException e) {
      call.sendResponseHeaders(503, -1);
    } finally {
      call.close();
    }
  }

  private String page(HttpExchange call)
      throws TimeoutException, InterruptedException, MemcachedException {
    String page = call.getRequestURI().getPath();
    String name = Objects.toString(call.getRequestURI().getQuery()).replace("name=", "");
    if (page.equals("/cache")) {
      return useCache(name + ":kept", name + ":gone") ? "right" : "wrong";
    }
    if (page.equals("/login")) {
      String key = "session:" + UUID.randomUUID();
      call.getResponseHeaders().set("Set-Cookie", key);
      return store(key, name + " 0");
    }
    String key = call.getRequestHeaders().getFirst("Cookie");
    String session = cache.get(key);
    if (session == null) {
      return "-";
    }
    if (page.equals("/visit")) {
      String[] words = session.split(" ", 2);
      return store(key, words[0] + " " + (Integer.parseInt(words[1]) + 1));
    }
    if (page.equals("/logout")) {
      cache.delete(key);
    }
    return session;
  }

  private String store(String key, String session)
      throws TimeoutException, InterruptedException, MemcachedException {
    if (!cache.set(key, TTL, session)) {
      throw new MemcachedException("not stored");
    }
    return session;
  }

  private boolean useCache(String kept, String gone)
      throws TimeoutException, InterruptedException, MemcachedException {
    String large = UUID.randomUUID().toString().repeat(3000);
    return cache.set(kept, 0, large)
        && !cache.add(kept, 0, "other")
        && cache.set(gone, 0, "1")
        && cache.incr(gone, 2) == 3
        && cache.delete(gone)
        && cache.get(List.of(kept, gone)).equals(Map.of(kept, large));
  }
}
