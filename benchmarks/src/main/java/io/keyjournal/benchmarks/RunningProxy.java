package io.keyjournal.benchmarks;

import io.keyjournal.core.Server;
import io.keyjournal.embedded.ChildProcess;
import io.keyjournal.embedded.Ports;
import io.keyjournal.embedded.Program;
import io.keyjournal.journal.JournalConfig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;

/**
 * A proxy in a process of its own, with its default settings.
 *
 * @param first the address that stands for the first server
 * @param pool the address that stands for all of them
 */
record RunningProxy(String name, ChildProcess child, Server first, Server pool)
    implements AutoCloseable {

  static RunningProxy keyjournal(List<Server> servers, JournalConfig journal) {
    Server first = freeAddress();
    Server pool = freeAddress();
    ProcessBuilder command =
        Processes.keyjournal(
            "proxy",
            "--listen=" + first + "=" + servers.get(0),
            "--listen=" + pool,
            "--servers=" + servers.stream().map(Server::name).collect(Collectors.joining(",")),
            "--locator=ketama",
            "--kafka=" + journal.kafka(),
            "--pool=" + journal.pool());
    return start("keyjournal", command, first, pool);
  }

  static RunningProxy twemproxy(List<Server> servers, Path file) throws IOException {
    Server first = freeAddress();
    Server pool = freeAddress();
    String section = "%s:\n  listen: %s\n  servers:\n%s";
    Files.writeString(
        file,
        section.formatted("first", first, lines("    - %s:1", servers.subList(0, 1)))
            + section.formatted("pool", pool, lines("    - %s:1", servers)));
    ProcessBuilder command =
        Program.find("nutcracker", "nutcracker")
            .command("-c", file.toString(), "-a", Ports.LOOPBACK, "-s", "" + Ports.free());
    return start("twemproxy", command, first, pool);
  }

  /** It knows no keys, so it gives each connection to one server. */
  static RunningProxy haproxy(List<Server> servers, Path file) throws IOException {
    Server first = freeAddress();
    Server pool = freeAddress();
    String section = "listen %s\n  bind %s\n%s";
    String server = "  server %1$s %1$s";
    Files.writeString(
        file,
        "global\n  maxconn 1000\n"
            + "defaults\n  mode tcp\n  timeout connect 5s\n  timeout client 1h\n  timeout server 1h\n"
            + section.formatted("first", first, lines(server, servers.subList(0, 1)))
            + section.formatted("pool", pool, lines(server, servers)));
    ProcessBuilder command =
        Program.find("haproxy", "haproxy").command("-db", "-f", file.toString());
    return start("HAProxy", command, first, pool);
  }

  static Server freeAddress() {
    return new Server(Ports.LOOPBACK, Ports.free());
  }

  private static String lines(String format, List<Server> servers) {
    return servers.stream().map((format + "\n")::formatted).collect(Collectors.joining());
  }

  private static RunningProxy start(
      String name, ProcessBuilder command, Server first, Server pool) {
    ChildProcess child = ChildProcess.start(name, command);
    return new RunningProxy(
        name, child.awaitListening(first.resolve()).awaitListening(pool.resolve()), first, pool);
  }

  /** Of all its threads, in the kernel too. */
  long cpuNanos() {
    return child.process().info().totalCpuDuration().orElseThrow().toNanos();
  }

  @Override
  public void close() {
    child.close();
  }
}
