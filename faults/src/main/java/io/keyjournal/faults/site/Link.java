package io.keyjournal.faults.site;

import io.keyjournal.core.Server;
import io.keyjournal.faults.model.Note.Harm;
import io.keyjournal.testkit.TcpProxy;

/** The network between one kind of client and one server. */
public final class Link implements Victim, AutoCloseable {
  private final TcpProxy proxy;

  Link(Server target) {
    proxy = new TcpProxy(target);
  }

  /** The address that those clients use. */
  public String address() {
    return proxy.server().name();
  }

  @Override
  public void suffer(Harm harm, Runnable outage) {
    if (harm == Harm.CUT) {
      proxy.cut();
    } else {
      proxy.stall();
    }
    outage.run();
    proxy.heal();
  }

  @Override
  public void close() {
    proxy.close();
  }
}
