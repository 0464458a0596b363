package io.keyjournal.embedded;

import io.keyjournal.core.Server;
import io.keyjournal.core.operation.Causes;
import io.keyjournal.core.operation.KeyJournalException;
import java.io.IOException;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;

/** Ports on loopback. */
public final class Ports {
  public static final String LOOPBACK = "127.0.0.1";

  // Below the ports that the system gives to outgoing connections, one of which could otherwise
  // take a server's port before it starts, or while it restarts.
  private static final int FIRST = 12_000;
  private static final int BLOCKS = 400;
  private static final int BLOCK = 50;

  /** Each is bound to the first port of a block, which keeps other processes out of all of it. */
  @SuppressWarnings("ModifiedButNotUsed") // A socket that is collected is closed.
  private static final List<Socket> CLAIMS = new ArrayList<>();

  private static int next = FIRST + BLOCK * ThreadLocalRandom.current().nextInt(BLOCKS);

  private Ports() {}

  /** A port that nothing listens on, and that no running process has had from this method. */
  public static synchronized int free() {
    IOException last = null;
    for (int tries = 0; tries < 1000; tries++) {
      int port = FIRST + (next++ - FIRST) % (BLOCKS * BLOCK);
      boolean beginsBlock = port % BLOCK == 0;
      try {
        if (!beginsBlock) {
          bind(port);
          return port;
        }
        claim(port);
      } catch (IOException taken) {
        last = taken;
        next += beginsBlock ? BLOCK - 1 : 0;
      }
    }
    throw new KeyJournalException("no free port on " + LOOPBACK, last);
  }

  /** The socket never listens. */
  private static void claim(int port) throws IOException {
    Socket socket = new Socket();
    try {
      socket.bind(new Server(LOOPBACK, port).resolve());
      CLAIMS.add(socket);
    } catch (IOException e) {
      socket.close();
      throw e;
    }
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
      socket.bind(new Server(LOOPBACK, port).resolve());
    }
  }
}
