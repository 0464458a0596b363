package io.keyjournal.embedded;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.keyjournal.core.operation.CancelledException;
import io.keyjournal.core.operation.Causes;
import io.keyjournal.core.operation.KeyJournalException;
import io.keyjournal.core.thread.Threads;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.SocketAddress;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/** A process that we started, which ends at the latest when this one does. */
public final class ChildProcess implements AutoCloseable {
  private static final Duration PATIENCE = Duration.ofMinutes(2);
  private static final Set<ChildProcess> RUNNING = ConcurrentHashMap.newKeySet();

  static {
    Runtime.getRuntime().addShutdownHook(new Thread(() -> RUNNING.forEach(ChildProcess::close)));
  }

  private final String name;
  private final Process process;
  private final Path log;

  private ChildProcess(String name, Process process, Path log) {
    this.name = name;
    this.process = process;
    this.log = log;
  }

  /** Starts a process, keeping what it prints. */
  public static ChildProcess start(String name, ProcessBuilder command) {
    try {
      Path log = Files.createTempFile("keyjournal-child", ".log");
      Process process = command.redirectErrorStream(true).redirectOutput(log.toFile()).start();
      ChildProcess child = new ChildProcess(name, process, log);
      RUNNING.add(child);
      return child;
    } catch (IOException e) {
      throw new KeyJournalException("cannot start " + name + ": " + Causes.describe(e), e);
    }
  }

  /**
   * Runs a program to its end, and returns what it printed; fails with that unless it ends well.
   */
  public static String run(ProcessBuilder command) {
    try (ChildProcess child = start(command.command().get(0), command)) {
      if (Threads.result(child.process.onExit()).exitValue() != 0) {
        throw new KeyJournalException(child.name + " failed: " + child.output());
      }
      return child.output();
    }
  }

  public ChildProcess awaitListening(SocketAddress address) {
    return await(() -> accepts(address));
  }

  /** Waits for a condition. If the process ends first, the failure gives its output. */
  public ChildProcess await(BooleanSupplier ready) {
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    try {
      while (!ready.getAsBoolean()) {
        if (process.waitFor(5, TimeUnit.MILLISECONDS) || System.nanoTime() - deadline > 0) {
          String output = output().strip();
          close();
          throw new KeyJournalException(name + " did not start: " + output);
        }
      }
      return this;
    } catch (InterruptedException e) {
      close();
      throw CancelledException.interrupted();
    }
  }

  private static boolean accepts(SocketAddress address) {
    try (SocketChannel channel = SocketChannel.open(address)) {
      return channel.isConnected();
    } catch (IOException notYet) {
      return false;
    }
  }

  public Process process() {
    return process;
  }

  /** What the process has printed so far, on both streams. */
  public String output() {
    try {
      return new String(Files.readAllBytes(log), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Sends a signal by name, such as {@code STOP} or {@code CONT}. */
  public void signal(String signal) {
    String pid = Long.toString(process.pid());
    run(new ProcessBuilder("sh", "-c", "kill -s \"$0\" \"$1\"", signal, pid));
  }

  /** Ends the process as {@code kill -9} does, and waits until it is gone. */
  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
    RUNNING.remove(this);
    try {
      Files.deleteIfExists(log);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
