package io.keyjournal.testkit;

import io.keyjournal.core.PrivateFiles;
import io.keyjournal.core.Server;
import io.keyjournal.embedded.ChildProcess;
import io.keyjournal.embedded.Ports;
import io.keyjournal.embedded.Program;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** A real PostgreSQL on loopback, run as a child process from a temporary directory. */
public final class LocalPostgres implements AutoCloseable {
  private static final boolean AS_ROOT = System.getProperty("user.name").equals("root");

  private final Server server = new Server(Ports.LOOPBACK, Ports.free());
  private final Path home = Scratch.directory("postgres");
  private final Program initdb = program("initdb");
  private final Path root;
  private final ProcessBuilder postgres;
  private ChildProcess child;

  private LocalPostgres(String user, String password, List<String> settings) throws IOException {
    root = reachableRoot();
    Files.writeString(home.resolve("password"), password);
    if (AS_ROOT) {
      ChildProcess.run(new ProcessBuilder("chown", "-R", "nobody", home.toString()));
    }
    ChildProcess.run(
        command(
            "initdb",
            List.of(
                "--username=" + user,
                "--pwfile=password",
                "--auth=scram-sha-256",
                "--encoding=UTF8",
                "--no-locale",
                "--no-sync")));
    List<String> options =
        Stream.concat(
                Stream.of(
                    "listen_addresses=" + server.host(),
                    "port=" + server.port(),
                    "unix_socket_directories=",
                    // The default would leave files in /dev/shm when the server is killed.
                    "dynamic_shared_memory_type=mmap"),
                settings.stream())
            .flatMap(setting -> Stream.of("-c", setting))
            .toList();
    postgres = command("postgres", options);
    child = launch(postgres);
  }

  private static ChildProcess launch(ProcessBuilder postgres) {
    ChildProcess child = ChildProcess.start("postgres", postgres);
    return child.await(() -> child.output().contains("ready to accept connections"));
  }

  /** One of PostgreSQL's programs, such as {@code psql}. */
  public static Program program(String name) {
    return Program.find(name, List.of("usr/lib/postgresql/*/bin"), List.of("postgresql"));
  }

  /** Starts one with its superuser, and with settings such as {@code fsync=off}. */
  public static LocalPostgres start(String user, String password, String... settings) {
    try {
      return new LocalPostgres(user, password, List.of(settings));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** A package that root unpacked may lie where no other user can go, so it is copied. */
  private Path reachableRoot() {
    if (!AS_ROOT || initdb.root().getParent() == null) {
      return initdb.root();
    }
    Path copy = home.resolve("package");
    ChildProcess.run(new ProcessBuilder("cp", "-a", initdb.root().toString(), copy.toString()));
    return copy;
  }

  private ProcessBuilder command(String name, List<String> arguments) throws IOException {
    List<String> line = new ArrayList<>();
    if (AS_ROOT) {
      // PostgreSQL refuses to run as root.
      line.addAll(List.of("setpriv", "--reuid=nobody", "--regid=65534", "--clear-groups"));
    }
    Path executable = initdb.executable().toRealPath().resolveSibling(name);
    line.add(root.resolve(initdb.root().toRealPath().relativize(executable)).toString());
    line.addAll(List.of("-D", "data"));
    line.addAll(arguments);
    ProcessBuilder builder = new ProcessBuilder(line).directory(home.toFile());
    initdb
        .environment()
        .forEach(
            (variable, paths) ->
                builder
                    .environment()
                    .put(variable, paths.replace(initdb.root().toString(), root.toString())));
    builder.environment().put("LC_ALL", "C");
    return builder;
  }

  public Server server() {
    return server;
  }

  /** Ends every process at once, with nothing written, so that the next start has to recover. */
  public void crash() {
    child.signal("QUIT");
    child.process().onExit().join();
    child.close();
  }

  /** Starts it again after a crash, on the same data and port. */
  public void restart() {
    child = launch(postgres);
  }

  @Override
  public void close() {
    List<ProcessHandle> backends = child.process().descendants().toList();
    child.close();
    backends.forEach(ProcessHandle::destroyForcibly);
    PrivateFiles.deleteTree(home);
  }
}
