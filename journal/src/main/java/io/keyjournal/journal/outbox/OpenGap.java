package io.keyjournal.journal.outbox;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.keyjournal.core.Glob;
import io.keyjournal.core.Key;
import io.keyjournal.core.KeyFilter;
import io.keyjournal.schemas.Marker;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A lane's missing events that no gap marker speaks for yet. It keeps how their keys begin, so that
 * no reader need doubt the others. Not thread-safe.
 */
final class OpenGap {
  private static final Logger LOG = LoggerFactory.getLogger(OpenGap.class);
  private static final String SEPARATOR = "; ";
  private static final int MAX_PREFIXES = 64;
  private static final int MAX_PREFIX_LENGTH = 32;

  private final KeyFilter lane;
  private final WriterClock clock;
  private final String source;
  private final Set<String> reasons = new LinkedHashSet<>();
  private final Set<String> prefixes = new HashSet<>();
  private int prefixLength = MAX_PREFIX_LENGTH;
  private long events;
  private long since;

  OpenGap(KeyFilter lane, WriterClock clock, String source) {
    this.lane = lane;
    this.clock = clock;
    this.source = source;
  }

  /** Adds an event that may concern any key of the lane. */
  void widen(String reason) {
    count(reason);
    lane.match().forEach(glob -> note(glob.prefix()));
  }

  void widen(String reason, Key key) {
    count(reason);
    note(key.bytes());
  }

  private void count(String reason) {
    if (events++ == 0) {
      since = clock.millis();
    }
    if (reasons.add(reason)) {
      LOG.warn("the journal will have a gap: {}", reason);
    }
  }

  /** A prefix ends where ASCII does, since a glob cannot hold half a character. */
  private void note(byte[] key) {
    int length = 0;
    while (length < Math.min(key.length, prefixLength) && key[length] >= 0) {
      length++;
    }
    prefixes.add(new String(key, 0, length, US_ASCII));
    while (prefixes.size() > MAX_PREFIXES) {
      shortenPrefixes(prefixLength - 1);
    }
  }

  private void shortenPrefixes(int length) {
    prefixLength = length;
    List<String> longer = List.copyOf(prefixes);
    prefixes.clear();
    longer.forEach(prefix -> prefixes.add(prefix.substring(0, Math.min(prefix.length(), length))));
  }

  void absorb(Marker.Gap earlier) {
    reasons.addAll(List.of(earlier.reason().split(SEPARATOR, -1)));
    earlier.keys().match().forEach(glob -> note(glob.prefix()));
    events += earlier.events();
    since = earlier.since();
  }

  boolean isOpen() {
    return events > 0;
  }

  /** Gives the marker, and starts afresh. */
  Marker.Gap close() {
    List<Glob> match =
        prefixes.stream()
            .filter(
                one ->
                    prefixes.stream().noneMatch(wide -> !wide.equals(one) && one.startsWith(wide)))
            .sorted()
            .map(prefix -> Glob.parse(Glob.quote(prefix) + "*"))
            .toList();
    KeyFilter keys = new KeyFilter(match, lane.exclude());
    Marker.Gap gap =
        new Marker.Gap(
            String.join(SEPARATOR, reasons), keys, events, since, clock.millis(), source);
    reasons.clear();
    prefixes.clear();
    prefixLength = MAX_PREFIX_LENGTH;
    events = 0;
    return gap;
  }
}
