package io.keyjournal.faults.deployment;

import io.keyjournal.core.Server;
import io.keyjournal.embedded.ChildProcess;
import io.keyjournal.faults.model.HistoryEntry.FaultKind;
import java.io.IOException;
import java.io.UncheckedIOException;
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

  synchronized void awaitListening() {
    address.ifPresent(server -> running().awaitListening(server.resolve()));
  }

  private synchronized ChildProcess running() {
    return Objects.requireNonNull(child, name);
  }

  public long pid() {
    return running().process().pid();
  }

  /** If the process has ended by itself, hands its output over, and starts it anew. */
  synchronized void reviveIfDead(Consumer<String> onDeath) {
    if (child != null && !child.process().isAlive()) {
      String output = child.output();
      close();
      onDeath.accept(output);
      launch();
    }
  }

  @Override
  public synchronized void inject(FaultKind kind, Runnable outage) {
    if (!running().process().isAlive()) {
      // Its death is for the supervisor to judge, and must not be taken for this fault's doing.
      return;
    }
    if (kind == FaultKind.PAUSE) {
      running().signal("STOP");
      outage.run();
      running().signal("CONT");
      return;
    }
    if (kind == FaultKind.RESTART) {
      stop();
    }
    close();
    outage.run();
    launch();
    awaitListening();
  }

  /** Sends SIGTERM, and waits for the process to end. */
  synchronized void stop() {
    Process process = running().process();
    process.destroy();
    Wait.until(name + " stops", () -> !process.isAlive());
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
