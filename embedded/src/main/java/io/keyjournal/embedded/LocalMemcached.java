package io.keyjournal.embedded;

import io.keyjournal.core.Server;
import io.keyjournal.core.thread.Threads;
import java.util.ArrayList;
import java.util.List;

/** A real memcached, run as a child process. */
public final class LocalMemcached implements AutoCloseable {
  private final Server server;
  private final List<String> arguments = new ArrayList<>();
  private ChildProcess child;

  private LocalMemcached(Server server, List<String> options) {
    this.server = server;
    // memcached refuses to run as root without -u, and ignores it for other users.
    arguments.addAll(List.of("-u", System.getProperty("user.name"), "-U", "0"));
    arguments.addAll(
        server.isUnixSocket()
            ? List.of("-s", server.host())
            : List.of("-l", server.host(), "-p", Integer.toString(server.port())));
    arguments.addAll(options);
    child = launch();
  }

  public static Program program() {
    return Program.find("memcached", "memcached");
  }

  /** Starts one on a free loopback port, with memcached's own options, such as {@code -m 64}. */
  public static LocalMemcached start(String... options) {
    return startAt(new Server(Ports.LOOPBACK, Ports.free()), options);
  }

  public static LocalMemcached startAt(Server server, String... options) {
    return new LocalMemcached(server, List.of(options));
  }

  private ChildProcess launch() {
    return ChildProcess.start("memcached", program().command(arguments))
        .awaitListening(server.resolve());
  }

  public Server server() {
    return server;
  }

  /** The server as {@code host:port}. */
  public String address() {
    return server.name();
  }

  /** Ends the server as {@code kill -9} does. */
  public void kill() {
    child.close();
  }

  /** Asks the server to end, as an init system does, and waits until it has. */
  public void stop() {
    child.signal("TERM");
    child.process().onExit().join();
  }

  /** Kills the server if it runs, and starts it again: empty, unless after {@link #stopWarm}. */
  public void restart() {
    kill();
    child = launch();
  }

  /**
   * Stops a server that has a memory file ({@code -e}), so that {@link #restart} finds its items.
   */
  public void stopWarm() {
    child.signal("USR1");
    child.process().onExit().join();
    // memcached discards a memory file that was saved in the second in which it starts.
    Threads.sleep(1010 - System.currentTimeMillis() % 1000);
  }

  public void restartWarm() {
    stopWarm();
    restart();
  }

  /** Freezes the server, which then takes connections but answers nothing. */
  public void pause() {
    child.signal("STOP");
  }

  public void resume() {
    child.signal("CONT");
  }

  @Override
  public void close() {
    kill();
  }
}
