package io.keyjournal.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.keyjournal.faults.Plan.Blow;
import io.keyjournal.faults.model.Note.Harm;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

class FaultRunTest {
  @Test
  @Timeout(value = 10, unit = TimeUnit.MINUTES)
  void thePromisesHoldThroughAShortRun(@TempDir(cleanup = CleanupMode.ON_SUCCESS) Path directory)
      throws IOException {
    List<Blow> blows =
        List.of(
            new Blow(Harm.STALL, "apps>kafka", 2500, 1000),
            new Blow(Harm.KILL, "a", 200, 1000),
            new Blow(Harm.PAUSE, "b", 1500, 500),
            new Blow(Harm.CUT, "nodes>a", 1000, 1000),
            new Blow(Harm.FLOOD, "b", 2000, 500),
            new Blow(Harm.KILL, "index1", 0, 500),
            new Blow(Harm.KILL, "app1", 0, 500),
            new Blow(Harm.KILL, "sink1", 0, 500),
            new Blow(Harm.KILL, "kafka", 0, 500),
            new Blow(Harm.KILL, "b", 0, 500));

    Report report = FaultRun.run(new Plan(1, 1, blows), directory);

    assertThat(report.violations()).as("in %s:%n%s", directory, report).isEmpty();
    assertThat(report.evictions()).isPositive();
    assertThat(report.verdict().repairedEvictions()).isPositive();
  }

  @Test
  void aSeedGivesOnePlanThatHarmsEveryPart() {
    Plan plan = Plan.draw(7, 2, 48);

    assertThat(plan).isEqualTo(Plan.draw(7, 2, 48));
    assertThat(plan.blows()).isNotEqualTo(Plan.draw(8, 2, 48).blows());
    assertThat(plan.blows()).extracting(Blow::harm).contains(Harm.values());
    assertThat(plan.blows())
        .extracting(Blow::target)
        .contains("a", "kafka", "index2", "sink2", "app2", "mirror", "apps>b", "nodes>kafka");
  }
}
