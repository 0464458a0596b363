package io.keyjournal.faults.site;

import io.keyjournal.core.operation.Causes;
import io.keyjournal.embedded.LocalMemcached;
import io.keyjournal.faults.model.BrokenPromiseException;
import io.keyjournal.faults.model.Note.Harm;
import io.keyjournal.faults.model.Promise;
import io.keyjournal.testkit.TextClient;
import java.io.UncheckedIOException;

/** One memcached, which apps and nodes reach by links of their own, and the run itself directly. */
public final class Cache implements Victim, AutoCloseable {
  private final LocalMemcached memcached = LocalMemcached.start("-t", "2");
  private final Link fromApps = new Link(memcached.server());
  private final Link fromNodes = new Link(memcached.server());

  Cache() {}

  Link fromApps() {
    return fromApps;
  }

  Link fromNodes() {
    return fromNodes;
  }

  /** What the service calls this server. */
  public String name() {
    return fromNodes.address();
  }

  public TextClient connect() {
    return new TextClient(memcached.server());
  }

  /** Fails if the server has ended without being killed. */
  public void requireAlive() {
    try (TextClient client = connect()) {
      client.sync();
    } catch (UncheckedIOException e) {
      throw new BrokenPromiseException(
          Promise.MEMCACHED_COMES_SECOND.brokenBy(name() + " died: " + Causes.describe(e)));
    }
  }

  void flush() {
    try (TextClient client = connect()) {
      client.ask("flush_all");
    }
  }

  @Override
  public void suffer(Harm harm, Runnable outage) {
    requireAlive();
    switch (harm) {
      case FLUSH -> flush();
      case PAUSE -> {
        memcached.pause();
        outage.run();
        memcached.resume();
      }
      default -> {
        memcached.kill();
        outage.run();
        memcached.restart();
      }
    }
  }

  @Override
  public void close() {
    fromApps.close();
    fromNodes.close();
    memcached.close();
  }
}
