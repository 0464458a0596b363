package io.keyjournal.producer.outbox;

import io.keyjournal.schemas.event.Marker;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The missing events that no gap marker speaks for yet. Not thread-safe. */
final class OpenGap {
  private static final Logger LOG = LoggerFactory.getLogger(OpenGap.class);
  private static final String SEPARATOR = "; ";

  private final Set<String> reasons = new LinkedHashSet<>();
  private long events;
  private long since;

  void widen(String reason) {
    if (events++ == 0) {
      since = System.currentTimeMillis();
    }
    if (reasons.add(reason)) {
      LOG.warn("the journal will have a gap: {}", reason);
    }
  }

  void absorb(Marker.Gap earlier) {
    reasons.addAll(List.of(earlier.reason().split(SEPARATOR, -1)));
    events += earlier.events();
    since = earlier.since();
  }

  boolean isOpen() {
    return events > 0;
  }

  Marker.Gap close(String source) {
    Marker.Gap gap =
        new Marker.Gap(
            String.join(SEPARATOR, reasons), events, since, System.currentTimeMillis(), source);
    reasons.clear();
    events = 0;
    return gap;
  }
}
