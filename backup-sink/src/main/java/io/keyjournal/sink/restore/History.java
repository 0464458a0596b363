package io.keyjournal.sink.restore;

import io.keyjournal.core.KeyFilter;
import io.keyjournal.core.Printable;
import io.keyjournal.core.Server;
import io.keyjournal.core.ServerDirectory;
import io.keyjournal.schemas.Command;
import io.keyjournal.schemas.Event;
import io.keyjournal.schemas.Intent;
import io.keyjournal.schemas.KeyEvent;
import io.keyjournal.schemas.Marker;
import io.keyjournal.schemas.Observation;
import io.keyjournal.sink.store.Manifest;
import io.keyjournal.sink.store.Part;
import io.keyjournal.wire.ServerPool;
import io.keyjournal.wire.ServerStats;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/**
 * All that the journal has said since one snapshot; empty without a journal. Whoever uses it, or
 * its {@link Commands} and {@link Sightings}, holds its monitor.
 */
final class History implements AutoCloseable {
  private final KeyFilter filter;
  private final ServerDirectory directory;
  private final Commands commands;
  private final Map<Server, Sightings> sightings = new HashMap<>();
  private Optional<String> doubt = Optional.empty();

  /** The directory holds every server of the restore and of the snapshot. */
  History(
      Manifest snapshot, RestoreRequest request, ServerPool targets, ServerDirectory directory) {
    this.directory = directory;
    filter = request.filter();
    commands = new Commands(request.ignorePurge());
    for (Server server : directory.servers()) {
      ServerStats now = targets.answered().get(server);
      sightings.put(
          server,
          new Sightings(
              snapshot.part(server).map(Part::run).orElse(Part.UNKNOWN_RUN),
              now == null ? Part.UNKNOWN_RUN : now.run()));
    }
  }

  Commands commands() {
    return commands;
  }

  Sightings on(Server server) {
    return Objects.requireNonNull(sightings.get(server));
  }

  /** Why the journal may not know all that happened; empty if it vouches for that. */
  synchronized Optional<String> doubt() {
    return doubt;
  }

  synchronized void add(Event event) {
    if (event instanceof KeyEvent keyed && !filter.matches(keyed.key())) {
      return;
    }
    if (event instanceof Command command) {
      commands.add(command);
    } else if (event instanceof Intent intent) {
      commands.add(intent);
    } else if (event instanceof Observation seen) {
      directory.find(seen.server()).ifPresent(server -> on(server).add(seen));
    } else if (event instanceof Marker.Purge purge) {
      commands.add(purge);
    } else if (event instanceof Marker.Flush flush) {
      directory
          .find(flush.server())
          .ifPresentOrElse(
              server -> on(server).flush(),
              () ->
                  addDoubt(
                      flush.source()
                          + " flushed "
                          + flush.server()
                          + ", which may be another name of one of its servers"));
    } else if (event instanceof Marker.Gap gap) {
      addDoubt("the journal has a gap since then (" + gap.reason() + ")");
    }
  }

  synchronized void addDoubt(String reason) {
    doubt = doubt.or(() -> Optional.of(Printable.of(reason)));
  }

  @Override
  public void close() {
    commands.close();
    sightings.values().forEach(Sightings::close);
  }
}
