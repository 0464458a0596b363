package io.keyjournal.replication.follow;

import io.keyjournal.core.Deadline;
import io.keyjournal.core.Key;
import io.keyjournal.core.KeyFilter;
import io.keyjournal.core.Server;
import io.keyjournal.core.ServerDirectory;
import io.keyjournal.core.operation.Progress;
import io.keyjournal.core.table.KeyTable;
import io.keyjournal.journal.Effect;
import io.keyjournal.journal.JournalReader;
import io.keyjournal.schemas.Command;
import io.keyjournal.schemas.Event;
import io.keyjournal.schemas.KeyEvent;
import io.keyjournal.schemas.Marker;
import io.keyjournal.schemas.Observation;
import io.keyjournal.wire.Connection;
import io.keyjournal.wire.Item;
import io.keyjournal.wire.Miss;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * What a stretch of the journal did to a pool: its dirty keys, each once and not on the heap, and
 * its markers. One thread feeds it events; after that, one thread for each server may read it.
 *
 * <p>A loss makes no key dirty, so that a copy keeps what its server evicted. The exception is a
 * loss of unknown cause, which may be a logout by a client without the library.
 */
public final class Changes implements JournalReader.Handler, AutoCloseable {

  /** Where a dirty key is read again. One that no listed server is named for is read everywhere. */
  public enum Scope {
    NAMED_SERVER,
    /** A write or a delete also outdates the copies that a failover left on other servers. */
    EVERY_SERVER
  }

  // The fields of a dirty key's row.
  private static final int REASONS = 0;
  private static final int SERVER = 1;
  private static final int DEADLINE = 2;

  private static final long WRITTEN = 1;
  private static final long OBSERVED = 2;
  private static final long TOUCHED = 4;
  private static final long ANY_SERVER = -1;

  private final ServerDirectory directory;
  private final KeyFilter filter;
  private final Map<Server, Long> numbers = new HashMap<>();
  private final KeyTable dirty = new KeyTable(3);
  private final Set<Marker> markers = new LinkedHashSet<>();

  public Changes(ServerDirectory directory, KeyFilter filter) {
    this.directory = directory;
    this.filter = filter;
    directory.servers().forEach(server -> numbers.put(server, numbers.size() + 1L));
  }

  @Override
  public void accept(int partition, Event event) {
    if (event instanceof Marker marker) {
      markers.add(marker);
    } else if (event instanceof KeyEvent keyed && filter.matches(keyed.key())) {
      mark(keyed, reason(keyed));
    }
  }

  private static long reason(KeyEvent event) {
    return switch (Effect.of(event)) {
      case RETIMES -> TOUCHED;
      case LOSES -> 0;
      case CONFIRMS, MAY_DELETE -> OBSERVED;
      default -> WRITTEN;
    };
  }

  private void mark(KeyEvent event, long reason) {
    if (reason == 0) {
      return;
    }
    long row = dirty.findOrAdd(event.key());
    long server = directory.find(event.server()).map(numbers::get).orElse(ANY_SERVER);
    long earlier = dirty.get(row, SERVER);
    dirty.set(row, SERVER, earlier == 0 || earlier == server ? server : ANY_SERVER);
    dirty.set(row, REASONS, dirty.get(row, REASONS) | reason);
    if (event instanceof Observation seen) {
      dirty.set(row, DEADLINE, seen.deadline().epochMillis());
    } else if (event instanceof Command command && !(event instanceof Command.Update)) {
      dirty.set(row, DEADLINE, command.deadline().epochMillis());
    }
  }

  /** How many keys are dirty. */
  public long size() {
    return dirty.size();
  }

  /** Why the dirty keys may not be all that changed; empty if they are. */
  public Optional<String> gap() {
    return markers(Marker.Gap.class).stream().map(Marker.Gap::reason).findFirst();
  }

  /** Purges, which also outdate matching items that only a copy still holds. */
  public List<Marker.Purge> purges() {
    return markers(Marker.Purge.class);
  }

  /** The library's flushes of a server, and of servers that it may be under another name. */
  public List<Marker.Flush> flushes(Server server) {
    return markers(Marker.Flush.class).stream()
        .filter(flush -> directory.find(flush.server()).orElse(server).equals(server))
        .toList();
  }

  /** Whether a flush surely was of a listed server, rather than of one that we cannot place. */
  public boolean isPlaced(Marker.Flush flush) {
    return directory.find(flush.server()).isPresent();
  }

  private <T extends Marker> List<T> markers(Class<T> kind) {
    return markers.stream().filter(kind::isInstance).map(kind::cast).toList();
  }

  /** Reads one server's dirty keys again, and gives the target one verdict for each. */
  public void reread(Connection source, Scope scope, Target target, Progress progress) {
    long number = numberOf(source.server());
    dirty.forEach(
        row -> {
          long reasons = dirty.get(row, REASONS);
          if (isOn(number, row) || (scope == Scope.EVERY_SERVER && (reasons & WRITTEN) != 0)) {
            progress.stopIfCancelled();
            source.fetch(key(row), deadline(row), new Verdict(row, target));
          }
        });
    source.await();
  }

  /**
   * Does what can be done for a server that cannot be read. Apps turn to other servers meanwhile,
   * so every write and delete outdates its key, whichever server it went to.
   *
   * @return whether that was everything; false if observations had to be passed over
   */
  public boolean applyUnread(Server server, Target target) {
    long number = numberOf(server);
    boolean[] whole = {true};
    dirty.forEach(
        row -> {
          long reasons = dirty.get(row, REASONS);
          if ((reasons & WRITTEN) != 0) {
            target.tombstone(key(row));
          } else if (isOn(number, row)) {
            whole[0] &= (reasons & OBSERVED) == 0;
            if ((reasons & TOUCHED) != 0) {
              target.retime(key(row), deadline(row));
            }
          }
        });
    return whole[0];
  }

  private long numberOf(Server server) {
    return numbers.getOrDefault(server, ANY_SERVER);
  }

  private boolean isOn(long number, long row) {
    long named = dirty.get(row, SERVER);
    return named == number || named == ANY_SERVER;
  }

  private Deadline deadline(long row) {
    return new Deadline(dirty.get(row, DEADLINE));
  }

  /** The one read of the table that uses its scratch space. */
  private synchronized Key key(long row) {
    return dirty.key(row);
  }

  @Override
  public void close() {
    dirty.close();
  }

  private final class Verdict implements Item.Handler {
    private final long row;
    private final Target target;

    Verdict(long row, Target target) {
      this.row = row;
      this.target = target;
    }

    @Override
    public void found(Item item) {
      target.put(item);
    }

    @Override
    public void missed(Key key, Miss why) {
      if (why == Miss.UNADDRESSABLE) {
        target.unaddressable(key);
      } else if (why == Miss.ABSENT && dirty.get(row, REASONS) == TOUCHED) {
        target.retime(key, deadline(row));
      } else {
        target.tombstone(key);
      }
    }
  }
}
