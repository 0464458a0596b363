package io.keyjournal.faults.deployment;

import io.keyjournal.core.Server;
import io.keyjournal.faults.model.HistoryEntry.FaultKind;
import io.keyjournal.testkit.TcpProxy;

/** The network between one kind of client and one server. */
public final class NetworkLink implements FaultTarget, AutoCloseable {
  private final TcpProxy proxy;

  NetworkLink(Server target) {
    proxy = new TcpProxy(target);
  }

  /** The address that those clients use. */
  public String address() {
    return proxy.server().name();
  }

  @Override
  public void inject(FaultKind kind, Runnable outage) {
    if (kind == FaultKind.CUT) {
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
