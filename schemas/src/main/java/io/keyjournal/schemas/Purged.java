package io.keyjournal.schemas;

import io.keyjournal.core.Key;
import io.keyjournal.core.KeyFilter;
import java.util.List;

/**
 * Many deletes of a purge in one record, which goes to the partition of its keys.
 *
 * <p>It also speaks of a range, so that the index need not visit each key: the server has let go of
 * every match in the partition, up to and including {@code upTo}, whose last event has an offset
 * below {@code before}.
 *
 * @param partition the keys' when the purge began, which is the one that {@code before} is of
 * @param keys those that the server held
 */
public record Purged(
    String job,
    String server,
    KeyFilter filter,
    int partition,
    long before,
    Key upTo,
    List<Key> keys,
    long time,
    String source)
    implements Event {

  public List<Command.PurgeDelete> commands() {
    return keys.stream()
        .map(key -> new Command.PurgeDelete(key, server, job, true, time, source))
        .toList();
  }
}
