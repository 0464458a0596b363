package io.keyjournal.embedded;

import io.keyjournal.schemas.operation.Causes;
import io.keyjournal.schemas.operation.KeyJournalException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;

/** Ports on loopback. */
public final class Ports {
  public static final String LOOPBACK = "127.0.0.1";

  // Below the ports that the system gives to outgoing connections, one of which could otherwise
  // take a server's port before it starts, or while it restarts.
  private static final int FIRST = 12_000;
  private static final int COUNT = 20_000;
  private static final AtomicInteger NEXT =
      new AtomicInteger(ThreadLocalRandom.current().nextInt(COUNT));

  private Ports() {}

  /** A port that nothing listens on, and that this process has not lately handed out. */
  public static int free() {
    IOException last = null;
    for (int tries = 0; tries < 1000; tries++) {
      int port = FIRST + Math.floorMod(NEXT.getAndIncrement(), COUNT);
      try {
        bind(port);
        return port;
      } catch (IOException taken) {
        last = taken;
      }
    }
    throw new KeyJournalException("no free port on " + LOOPBACK, last);
  }

  static void requireFree(int port, String purpose) {
    try {
      bind(port);
    } catch (IOException e) {
      throw new KeyJournalException(
          "%s cannot listen on %s:%d: %s".formatted(purpose, LOOPBACK, port, Causes.describe(e)),
          e);
    }
  }

  private static void bind(int port) throws IOException {
    try (ServerSocket socket = new ServerSocket()) {
      socket.bind(new InetSocketAddress(InetAddress.getByAddress(new byte[] {127, 0, 0, 1}), port));
    }
  }
}
