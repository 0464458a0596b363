package io.keyjournal.faults.load;

import io.keyjournal.faults.model.Family;
import io.keyjournal.faults.model.Note.Write;
import io.keyjournal.faults.model.Notebook;
import io.keyjournal.faults.site.Cache;
import io.keyjournal.faults.site.Calls;
import io.keyjournal.faults.site.Crew;
import io.keyjournal.faults.site.Site;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;

/** Writes without the library, and watches the servers, the vault and the index. */
public final class Bystanders implements AutoCloseable {
  private static final List<Family> UNJOURNALED = List.of(Family.PLAIN, Family.SHARED);

  private final Crew crew = new Crew();
  private final List<PlainClient> clients = new ArrayList<>();

  public Bystanders(Site site, Service service, IdleKeys idle, Notebook notes, long seed) {
    for (String server : Family.SERVERS) {
      Calls writes = new Calls(Write.PLAIN, 0, clients.size(), seed, UNJOURNALED);
      PlainClient writer = connect(site.cache(server));
      crew.repeat(() -> 50, () -> writer.write(writes.write(server), notes));

      Calls lookups = new Calls(Write.PLAIN, 0, clients.size(), seed, Family.GUARDED);
      crew.repeat(() -> 200, () -> service.guarded(lookups.key(server)).ifPresent(notes::add));

      // The guard owes a repair only for a value that the vault was seen to have.
      Iterator<String> guarded =
          Stream.generate(() -> Family.guardedKeysOn(server)).flatMap(List::stream).iterator();
      crew.repeat(() -> 25, () -> service.guarded(guarded.next()).ifPresent(notes::add));
      PlainClient reader = connect(site.cache(server));
      crew.repeat(() -> 1000, () -> reader.sweep(Family.keysOn(server), notes));
    }
    crew.repeat(() -> 300, idle::requireWholeListing);
  }

  private PlainClient connect(Cache cache) {
    PlainClient client = new PlainClient(cache);
    clients.add(client);
    return client;
  }

  @Override
  public void close() {
    crew.close();
    clients.forEach(PlainClient::close);
  }
}
