package io.keyjournal.faults.deployment;

import io.keyjournal.core.Server;
import io.keyjournal.embedded.ChildProcess;
import io.keyjournal.faults.model.HistoryEntry.FaultKind;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A Java process that is started again and again. Its lives share one log. Thread-safe. */
public final class JavaProcess implements FaultTarget, AutoCloseable {

  private final String name;
  private final Path log;
  private final Supplier<ProcessBuilder> command;
  private final Optional<Server> address;
  private Consumer<String> onDeath = output -> {};
  private Consumer<String> onStop = output -> {};
  private @Nullable ChildProcess child;

  /** With an address, the node has started once it listens there. */
  JavaProcess(
      String name, Path directory, Supplier<ProcessBuilder> command, Optional<Server> address) {
    this.name = name;
    this.command = command;
    this.address = address;
    log = directory.resolve(name + ".log");
  }

  public String name() {
    return name;
  }

  synchronized void launch() {
    child = ChildProcess.start(name, command.get());
  }

  /** A process that ends instead is for the supervisor to judge. */
  synchronized void awaitListening() {
    Process process = running().process();
    address.ifPresent(
        server -> Wait.until(name + " listens", () -> !process.isAlive() || listens(server)));
  }

  private static boolean listens(Server server) {
    try (SocketChannel channel = SocketChannel.open(server.resolve())) {
      return channel.isConnected();
    } catch (IOException notYet) {
      return false;
    }
  }

  private synchronized ChildProcess running() {
    return Objects.requireNonNull(child, name);
  }

  public long pid() {
    return running().process().pid();
  }

  /** Has the output of each life that ends by itself handed over. */
  synchronized void onDeath(Consumer<String> judge) {
    onDeath = judge;
  }

  /** Has the output of each life that SIGTERM ends handed over. */
  synchronized void onStop(Consumer<String> judge) {
    onStop = judge;
  }

  /** Starts the process anew if it has ended by itself. */
  synchronized void reviveIfDead() {
    if (child != null && !child.process().isAlive()) {
      String output = child.output();
      close();
      onDeath.accept(output);
      launch();
    }
  }

  @Override
  public synchronized FaultKind inject(FaultKind kind, Runnable outage) {
    // A death of its own must not be taken for this fault's doing.
    reviveIfDead();
    if (kind == FaultKind.CLOCK_STEP) {
      sendLine();
      return kind;
    }
    if (kind == FaultKind.PAUSE) {
      running().signal("STOP");
      outage.run();
      running().signal("CONT");
      return kind;
    }
    if (kind == FaultKind.RESTART) {
      stop();
    }
    close();
    outage.run();
    launch();
    awaitListening();
    return kind;
  }

  /** An app steps its clock for each line of its input. */
  private void sendLine() {
    try {
      OutputStream input = running().process().getOutputStream();
      input.write('\n');
      input.flush();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Sends SIGTERM, and waits for the process to end. */
  synchronized void stop() {
    Process process = running().process();
    process.destroy();
    Wait.until(name + " stops", () -> !process.isAlive());
    onStop.accept(running().output());
  }

  @Override
  public synchronized void close() {
    try (ChildProcess ending = child) {
      if (ending != null) {
        ending.process().destroyForcibly().onExit().join();
        String end = "-- ended at " + System.currentTimeMillis() + "\n";
        Files.writeString(
            log, ending.output() + end, StandardOpenOption.CREATE, StandardOpenOption.APPEND);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } finally {
      child = null;
    }
  }
}
