package io.keyjournal.cli.guard;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.keyjournal.core.Server;
import io.keyjournal.embedded.ChildProcess;
import io.keyjournal.embedded.Ports;
import io.keyjournal.testkit.Jvm;
import io.keyjournal.testkit.TestKafka;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import net.rubyeye.xmemcached.MemcachedClient;

/** A second process with the library, which reads whichever key it is sent and sends the value. */
final class OtherApp {
  private final Server address = new Server(Ports.LOOPBACK, Ports.free());

  OtherApp(GuardedSite site) {
    ProcessBuilder command =
        Jvm.command(
            OtherApp.class,
            TestKafka.address(),
            site.pool.name(),
            site.url().toString(),
            site.servers,
            address.name());
    site.own(ChildProcess.start("the other app", command)).awaitListening(address.resolve());
  }

  /** One conversation. Either side may send a line while the other is still busy. */
  static final class Line implements AutoCloseable {
    private final Socket socket;
    private final BufferedReader in;
    private final PrintStream out;

    private Line(Socket socket) throws IOException {
      this.socket = socket;
      socket.setTcpNoDelay(true);
      in = new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8));
      out = new PrintStream(socket.getOutputStream(), true, UTF_8);
    }

    void send(String text) {
      out.print(text + "\n");
    }

    String receive() throws IOException {
      return in.readLine();
    }

    @Override
    public void close() throws IOException {
      socket.close();
    }
  }

  Line connect() throws IOException {
    Socket socket = new Socket();
    socket.connect(address.resolve());
    return new Line(socket);
  }

  public static void main(String[] args) throws IOException {
    MemcachedClient cache =
        GuardedSite.attach(GuardedSite.library(args[0], args[1], URI.create(args[2])), args[3]);
    try (ServerSocket listener = new ServerSocket()) {
      listener.bind(Server.parse(args[4]).resolve());
      while (true) {
        Line line = new Line(listener.accept());
        new Thread(() -> serve(line, cache)).start();
      }
    }
  }

  private static void serve(Line line, MemcachedClient cache) {
    try (line) {
      for (String key; (key = line.receive()) != null; ) {
        line.send(String.valueOf(cache.<String>get(key)));
      }
    } catch (Exception e) {
      throw new IllegalStateException(e);
    }
  }
}
