package io.keyjournal.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.keyjournal.faults.FaultPlan.PlannedFault;
import io.keyjournal.faults.FaultRun.Report;
import io.keyjournal.faults.model.HistoryEntry.FaultKind;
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
    List<PlannedFault> faults =
        List.of(
            new PlannedFault(FaultKind.STALL, "apps>kafka", 2500, 1000),
            new PlannedFault(FaultKind.KILL, "a", 200, 1000),
            new PlannedFault(FaultKind.PAUSE, "b", 1500, 500),
            new PlannedFault(FaultKind.CUT, "nodes>a", 1000, 1000),
            new PlannedFault(FaultKind.FLOOD, "b", 2000, 500),
            new PlannedFault(FaultKind.KILL, "index1", 0, 500),
            new PlannedFault(FaultKind.KILL, "app1", 0, 500),
            new PlannedFault(FaultKind.KILL, "sink1", 0, 500),
            new PlannedFault(FaultKind.KILL, "kafka", 0, 500),
            new PlannedFault(FaultKind.KILL, "b", 0, 500));

    Report report = FaultRun.run(new FaultPlan(1, 1, faults), directory);

    assertThat(report.violations()).as("in %s:%n%s", directory, report).isEmpty();
    assertThat(report.evictions()).isPositive();
    assertThat(report.verdict().repairedEvictions()).isPositive();
  }

  @Test
  void aSeedGivesOnePlanThatHarmsEveryPart() {
    FaultPlan plan = FaultPlan.draw(7, 2, 48);

    assertThat(plan).isEqualTo(FaultPlan.draw(7, 2, 48));
    assertThat(plan.faults()).isNotEqualTo(FaultPlan.draw(8, 2, 48).faults());
    assertThat(plan.faults()).extracting(PlannedFault::kind).contains(FaultKind.values());
    assertThat(plan.faults())
        .extracting(PlannedFault::target)
        .contains("a", "kafka", "index2", "sink2", "app2", "mirror", "apps>b", "nodes>kafka");
  }
}
