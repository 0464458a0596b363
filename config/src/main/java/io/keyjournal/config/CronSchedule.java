package io.keyjournal.config;

import com.cronutils.model.CronType;
import com.cronutils.model.definition.CronDefinitionBuilder;
import com.cronutils.model.time.ExecutionTime;
import com.cronutils.parser.CronParser;
import io.keyjournal.core.operation.BadInputException;
import io.keyjournal.core.operation.Causes;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.time.zone.ZoneOffsetTransition;
import java.util.Comparator;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The moments that a cron expression names in a time zone. */
public final class CronSchedule {
  private static final Duration LONGEST_CHANGE = Duration.ofHours(2);

  private final String text;
  private final ZoneId zone;
  private final ExecutionTime times;

  private CronSchedule(String text, ZoneId zone, ExecutionTime times) {
    this.text = text;
    this.zone = zone;
    this.times = times;
  }

  /** Reads the five fields of a crontab, six with seconds first, or a name like {@code @daily}. */
  static CronSchedule parse(String text, ZoneId zone) {
    boolean crontab = !text.startsWith("@") && text.split("\\s+", 0).length != 6;
    CronType dialect = crontab ? CronType.UNIX : CronType.SPRING53;
    // The parser takes SUN for 7, with which no range can start.
    String expression = text.replaceAll("(?i)\\bSUN-", "0-");
    try {
      CronParser parser = new CronParser(CronDefinitionBuilder.instanceDefinitionFor(dialect));
      ExecutionTime times = ExecutionTime.forCron(parser.parse(expression).validate());
      if (times.nextExecution(ZonedDateTime.now(zone)).isEmpty()) {
        throw new BadInputException("'" + text + "' names no moment that will come");
      }
      return new CronSchedule(text, zone, times);
    } catch (IllegalArgumentException e) {
      throw new BadInputException(
          "'%s' is not a cron expression such as '30 2 * * *': %s"
              .formatted(text, Causes.describe(e)),
          e);
    }
  }

  /**
   * The first slot after a moment. A set hour comes once a day even when the clocks change: in the
   * hour after one that is skipped, and in the first of two that repeat.
   */
  public Optional<Instant> next(Instant after) {
    Optional<Instant> slot = next(after, zone);
    ZoneOffsetTransition change = zone.getRules().nextTransition(after.minus(LONGEST_CHANGE));
    if (change == null) {
      return slot;
    }
    Instant start = change.getInstant();
    Instant end = start.plus(change.getDuration().abs());
    Predicate<Instant> during = moment -> !moment.isBefore(start) && moment.isBefore(end);
    Optional<Instant> byOldClock = next(after, change.getOffsetBefore()).filter(during);
    if (change.isOverlap()) {
      // What also falls due by the old clock then is hourly or more, and goes on as ever.
      boolean repeat = slot.filter(during).isPresent() && byOldClock.isEmpty();
      return repeat ? next(end.minusSeconds(1), zone) : slot;
    }
    return Stream.concat(slot.stream(), byOldClock.stream()).min(Comparator.naturalOrder());
  }

  private Optional<Instant> next(Instant after, ZoneId clock) {
    return times
        .nextExecution(after.truncatedTo(ChronoUnit.SECONDS).atZone(clock))
        .map(ZonedDateTime::toInstant);
  }

  @Override
  public String toString() {
    return text + " " + zone;
  }
}
