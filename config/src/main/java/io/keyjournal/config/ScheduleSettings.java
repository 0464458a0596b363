package io.keyjournal.config;

import io.keyjournal.core.Glob;
import io.keyjournal.core.KeyFilter;
import io.keyjournal.core.Server;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What a sink does by itself.
 *
 * @param keys what scheduled snapshots take and scheduled restores put back
 * @param rate the most items a second for such a job; 0 for no limit
 * @param restoreMap where a scheduled restore puts each server's items, if not back on that server
 */
public record ScheduleSettings(
    Optional<CronSchedule> snapshot,
    Optional<CronSchedule> increment,
    Optional<CronSchedule> verify,
    Optional<CronSchedule> restore,
    KeyFilter keys,
    int rate,
    Map<Server, Server> restoreMap,
    boolean refillOnRestart) {

  static ScheduleSettings read(Values values) {
    List<Glob> match = values.globs(Setting.SCHEDULES_MATCH);
    return new ScheduleSettings(
        cron(values, Setting.SCHEDULES_SNAPSHOT),
        cron(values, Setting.SCHEDULES_INCREMENT),
        cron(values, Setting.SCHEDULES_VERIFY),
        cron(values, Setting.SCHEDULES_RESTORE),
        new KeyFilter(
            match.isEmpty() ? List.of(Glob.ALL) : match, values.globs(Setting.SCHEDULES_EXCLUDE)),
        values.integer(Setting.SCHEDULES_RATE, 0, Integer.MAX_VALUE),
        values.serverMap(Setting.SCHEDULES_MAP),
        values.bool(Setting.REFILL));
  }

  private static Optional<CronSchedule> cron(Values values, Setting setting) {
    if (!values.isGiven(setting) && !values.isGiven(Setting.SCHEDULES_ZONE)) {
      return Optional.empty();
    }
    ZoneId zone = values.parsed(Setting.SCHEDULES_ZONE, ZoneId::of).orElseThrow();
    return values.parsed(setting, text -> CronSchedule.parse(text, zone));
  }
}
