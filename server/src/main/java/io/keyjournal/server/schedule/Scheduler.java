package io.keyjournal.server.schedule;

import io.keyjournal.server.jobs.JobRegistry;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Asks for each slot's job. Every node of a role does so, under the same id, so a slot runs once
 * and is not missed while jobs pass from a dead node to another. For one thread.
 */
public final class Scheduler {
  /** A slot that passed while no node or no Kafka ran is made up for, unless it is long past. */
  private static final Duration MADE_UP_WITHIN = Duration.ofHours(1);

  private final JobRegistry registry;
  private final List<Schedule> schedules;
  private final Clock clock;
  private final Instant started;
  private final Map<String, Instant> handledUntil = new HashMap<>();

  public Scheduler(JobRegistry registry, List<Schedule> schedules, Clock clock) {
    this.registry = registry;
    this.schedules = schedules;
    this.clock = clock;
    started = clock.instant();
  }

  public void submitDue() {
    Instant now = clock.instant();
    for (Schedule schedule : schedules) {
      Instant since =
          handledUntil.computeIfAbsent(
              schedule.name(),
              name ->
                  registry
                      .lastSubmission(schedule.requester())
                      .filter(started::isAfter)
                      .orElse(started));
      schedule
          .latestSlot(Collections.max(List.of(since, now.minus(MADE_UP_WITHIN))), now)
          .ifPresent(
              slot ->
                  registry.submitOnce(
                      schedule.jobId(slot), schedule.request(), schedule.requester(), slot));
      // Also when that is earlier than before: a clock that ran ahead must not mute the schedule.
      handledUntil.put(schedule.name(), now);
    }
  }
}
