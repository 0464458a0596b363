package io.keyjournal.faults.deployment;

import io.keyjournal.core.Server;
import io.keyjournal.faults.model.HistoryEntry.FaultKind;
import io.keyjournal.testkit.TcpProxy;
import java.util.List;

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

  /** Several links that fail together. */
  static FaultTarget all(List<NetworkLink> links) {
    return (kind, outage) -> {
      if (links.isEmpty()) {
        outage.run();
      } else {
        links.get(0).inject(kind, () -> all(links.subList(1, links.size())).inject(kind, outage));
      }
      return kind;
    };
  }

  @Override
  public FaultKind inject(FaultKind kind, Runnable outage) {
    if (kind == FaultKind.CUT) {
      proxy.cut();
    } else {
      proxy.stall();
    }
    outage.run();
    proxy.heal();
    return kind;
  }

  @Override
  public void close() {
    proxy.close();
  }
}
