package io.keyjournal.faults;

import io.keyjournal.core.PrivateFiles;
import io.keyjournal.faults.FaultRun.Report;
import io.keyjournal.testkit.Scratch;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The long run. */
@Command(
    name = "faults/run",
    description = "Check the promises under faults.",
    showDefaultValues = true)
public final class FaultsCommand implements Callable<Integer> {
  @Option(names = "--seed", description = "The first run's seed; each later run takes the next.")
  long seed = 1;

  @Option(names = "--runs", description = "How many runs, each on a new deployment.")
  int runs = 5;

  @Option(names = "--faults", description = "How many faults in each run.")
  int faults = 48;

  @Option(
      names = "--small",
      description = "One node of each role and SQLite, not two and PostgreSQL.")
  boolean small;

  @Option(names = "--help", usageHelp = true, description = "Show this.")
  boolean help;

  public static void main(String[] arguments) {
    System.exit(new CommandLine(new FaultsCommand()).execute(arguments));
  }

  @Override
  public Integer call() throws IOException {
    int status = 0;
    for (long each = seed; each < seed + runs; each++) {
      Path directory = Scratch.directory("faults");
      System.out.println("seed " + each + ", in " + directory);
      Report report = FaultRun.run(FaultPlan.draw(each, small ? 1 : 2, faults), directory);
      System.out.print(report);
      if (report.violations().isEmpty()) {
        PrivateFiles.deleteTree(directory);
      } else {
        status = 1;
      }
    }
    return status;
  }
}
