package io.keyjournal.cli.sites;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.keyjournal.core.Server;
import io.keyjournal.embedded.ChildProcess;
import io.keyjournal.embedded.Ports;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.util.Objects;
import java.util.function.IntFunction;
import java.util.function.Supplier;

/**
 * A web app with sessions in memcached. {@code /login?name=N} begins a session, {@code /visit}
 * counts a visit in it, {@code /look} only reads it, and {@code /logout} ends it. Each answers with
 * the name and the count, or {@code -} for a stranger. {@code /cache?name=N} tries the client's
 * other commands, leaves the key {@code N:kept}, and answers {@code right}.
 *
 * @param hidesOutages whether its client or framework takes an error for a miss
 */
record WebSite(String name, int port, boolean hidesOutages, Supplier<String> log, Runnable stop)
    implements AutoCloseable {

  /** The cookie is empty unless the page has set one. */
  record Reply(boolean ok, String body, String cookie) {}

  /** Starts the command for a free port. */
  static WebSite start(String name, boolean hidesOutages, IntFunction<ProcessBuilder> command) {
    int port = Ports.free();
    ChildProcess child =
        ChildProcess.start(name, command.apply(port))
            .awaitListening(new Server(Ports.LOOPBACK, port).resolve());
    return new WebSite(name, port, hidesOutages, child::output, child::close);
  }

  Reply get(String page, String cookie) {
    try {
      URI address = URI.create("http://" + Ports.LOOPBACK + ":" + port + "/" + page);
      HttpURLConnection request = (HttpURLConnection) address.toURL().openConnection();
      request.setRequestProperty("Connection", "close");
      request.setRequestProperty("Cookie", cookie);
      boolean ok = request.getResponseCode() == HttpURLConnection.HTTP_OK;
      String set = Objects.requireNonNullElse(request.getHeaderField("Set-Cookie"), "");
      try (InputStream body = ok ? request.getInputStream() : request.getErrorStream()) {
        return new Reply(
            ok, ok ? new String(body.readAllBytes(), UTF_8) : "", set.split(";", 2)[0]);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(name, e);
    }
  }

  @Override
  public void close() {
    stop.run();
  }

  @Override
  public String toString() {
    return name;
  }
}
