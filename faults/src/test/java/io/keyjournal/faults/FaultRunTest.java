package io.keyjournal.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.keyjournal.core.Glob;
import io.keyjournal.faults.FaultPlan.PlannedFault;
import io.keyjournal.faults.FaultRun.Report;
import io.keyjournal.faults.deployment.Deployment;
import io.keyjournal.faults.model.HistoryEntry.FaultKind;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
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
            new PlannedFault(FaultKind.CLOCK_STEP, "app2", 0, 0),
            new PlannedFault(FaultKind.PAUSE, "b", 1500, 500),
            new PlannedFault(FaultKind.CUT, "nodes>a", 1000, 1000),
            new PlannedFault(FaultKind.FLOOD, "b", 2000, 500),
            new PlannedFault(FaultKind.CUT, "apps>a", 1500, 500),
            new PlannedFault(FaultKind.WARM_RESTART, "b", 0, 500),
            new PlannedFault(FaultKind.KILL, "app1", 0, 500),
            new PlannedFault(FaultKind.RESTART, "proxy", 0, 0),
            new PlannedFault(FaultKind.REBOOT, FaultPlan.HOST, 0, 500));

    Report report =
        FaultRun.run(new FaultPlan(1, Deployment.Size.SMALL, faults), directory, line -> {});

    assertThat(report.violations()).as("in %s:%n%s", directory, report).isEmpty();
    assertThat(report.evictions()).isPositive();
    assertThat(report.verdict().repairedEvictions()).isPositive();
  }

  @Test
  void aSeedGivesOnePlanThatHarmsEveryPart() {
    FaultPlan plan = draw(7, "*");

    assertThat(plan).isEqualTo(draw(7, "*"));
    assertThat(plan.faults()).isNotEqualTo(draw(8, "*").faults());
    assertThat(plan.faults()).extracting(PlannedFault::kind).contains(FaultKind.values());
    assertThat(plan.faults())
        .extracting(PlannedFault::target)
        .contains(
            "a",
            "kafka3",
            "index2",
            "sink2",
            "app2",
            "mirror",
            "proxy",
            "postgres",
            "apps>b",
            "nodes>kafka");
  }

  @Test
  void faultsAreChosenByKindOrTarget() {
    assertThat(draw(7, "warm-restart", "kill:app", "*postgres").faults())
        .extracting(PlannedFault::label)
        .containsOnly(
            "warm-restart:memcached",
            "kill:app",
            "kill:postgres",
            "cut:nodes>postgres",
            "stall:nodes>postgres");
  }

  private static FaultPlan draw(long seed, String... kinds) {
    List<Glob> names = Stream.of(kinds).map(Glob::parse).toList();
    return FaultPlan.draw(seed, Deployment.Size.FULL, 200, fault -> fault.isAmong(names));
  }
}
