package io.keyjournal.faults.deployment;

import io.keyjournal.faults.model.HistoryEntry.FaultKind;
import io.keyjournal.testkit.LocalPostgres;
import java.util.UUID;

/** The PostgreSQL that several sinks share, which they reach by a link. */
final class VaultDatabase implements FaultTarget, AutoCloseable {
  private final String password = UUID.randomUUID().toString();
  private final LocalPostgres postgres = LocalPostgres.start("vault", password);
  final NetworkLink fromNodes = new NetworkLink(postgres.server());

  String url() {
    return "jdbc:postgresql://%s/postgres?user=vault&password=%s"
        .formatted(fromNodes.address(), password);
  }

  @Override
  public FaultKind inject(FaultKind kind, Runnable outage) {
    postgres.crash();
    outage.run();
    postgres.restart();
    return kind;
  }

  @Override
  public void close() {
    fromNodes.close();
    postgres.close();
  }
}
