package io.keyjournal.server.config;

import com.cronutils.model.CronType;
import com.cronutils.model.definition.CronDefinitionBuilder;
import com.cronutils.model.time.ExecutionTime;
import com.cronutils.parser.CronParser;
import io.keyjournal.schemas.operation.BadInputException;
import io.keyjournal.schemas.operation.Causes;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.util.Optional;

/** The moments that a cron expression names in a time zone. */
public final class CronSchedule {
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
    CronType dialect = text.split("\\s+", 0).length == 5 ? CronType.UNIX : CronType.SPRING53;
    try {
      CronParser parser = new CronParser(CronDefinitionBuilder.instanceDefinitionFor(dialect));
      ExecutionTime times = ExecutionTime.forCron(parser.parse(text).validate());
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

  /** The first slot after a moment. */
  public Optional<Instant> next(Instant after) {
    return times
        .nextExecution(after.truncatedTo(ChronoUnit.SECONDS).atZone(zone))
        .map(ZonedDateTime::toInstant);
  }

  @Override
  public String toString() {
    return text + " " + zone;
  }
}
