package io.keyjournal.sink.site;

import io.keyjournal.core.KeyFilter;
import io.keyjournal.core.Pool;
import io.keyjournal.core.Server;
import io.keyjournal.core.ServerDirectory;
import io.keyjournal.journal.Journal;
import io.keyjournal.wire.ConnectionSettings;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A pool, and what is known of it whichever operation runs.
 *
 * @param journal empty without Kafka; whoever opened it closes it
 * @param aliases other spellings of the servers, as apps may journal them
 */
public record Site(
    Pool pool,
    ConnectionSettings connections,
    Optional<Journal> journal,
    Writers writers,
    KeyFilter guarded,
    Map<Server, Server> aliases,
    Clock clock) {

  /** A pool with plain connections, mixed writers and no journal. */
  public static Site of(Pool pool) {
    return new Site(
        pool,
        ConnectionSettings.DEFAULT,
        Optional.empty(),
        Writers.MIXED,
        KeyFilter.NONE,
        Map.of(),
        Clock.systemUTC());
  }

  public Site withoutJournal() {
    return new Site(pool, connections, Optional.empty(), writers, guarded, aliases, clock);
  }

  /** Tells which of these servers a spelling means. */
  public ServerDirectory directory(List<Server> servers) {
    return ServerDirectory.among(servers, aliases);
  }

  /** Who writes to a pool. */
  public enum Writers {
    /** Some apps may not use the library, so the journal may not know of every change. */
    MIXED,
    /** Every app journals its changes. */
    JOURNALED
  }
}
