package io.keyjournal.cli.terminal;

import io.keyjournal.core.Printable;
import io.keyjournal.core.operation.Progress;
import java.io.PrintStream;
import java.time.Duration;
import me.tongfei.progressbar.DelegatingProgressBarConsumer;
import me.tongfei.progressbar.ProgressBar;
import me.tongfei.progressbar.ProgressBarBuilder;
import me.tongfei.progressbar.ProgressBarStyle;
import org.jspecify.annotations.Nullable;

/** Shows progress as a bar in a terminal, and as a line every few seconds in a log. */
final class ProgressDisplay implements Progress, AutoCloseable {
  private static final int WIDTH = 78;
  private static final long LINE_EVERY = Duration.ofSeconds(5).toNanos();

  private final PrintStream err;
  private final boolean interactive;
  private volatile boolean cancelled;
  private @Nullable ProgressBar bar;
  private String phase = "";
  private long total;
  private long done;
  private long lastLine = System.nanoTime();

  ProgressDisplay(PrintStream err, boolean interactive) {
    this.err = err;
    this.interactive = interactive;
  }

  @Override
  public synchronized void phase(String name, long steps) {
    close();
    phase = Printable.of(name);
    total = steps;
    done = 0;
    if (interactive) {
      ProgressBarBuilder builder =
          new ProgressBarBuilder()
              .setTaskName(phase)
              .setInitialMax(steps > 0 ? steps : -1)
              .setStyle(ProgressBarStyle.ASCII)
              .setUpdateIntervalMillis(100)
              .continuousUpdate()
              .setConsumer(
                  new DelegatingProgressBarConsumer(line -> err.print("\r" + line), WIDTH));
      bar = (countsBytes() ? builder.setUnit("MiB", 1 << 20) : builder).build();
    }
  }

  private boolean countsBytes() {
    return phase.endsWith("bytes");
  }

  @Override
  public synchronized void advance(long steps) {
    done += steps;
    if (bar != null) {
      bar.stepBy(steps);
    } else if (steps > 0 && System.nanoTime() - lastLine >= LINE_EVERY) {
      lastLine = System.nanoTime();
      err.println(
          phase
              + ": "
              + Humanize.count(done)
              + (total >= done ? " of " + Humanize.count(total) : ""));
    }
  }

  void cancel() {
    cancelled = true;
  }

  @Override
  public boolean isCancelled() {
    return cancelled;
  }

  @Override
  public synchronized void close() {
    if (bar != null) {
      bar.close();
      bar = null;
      err.print("\r" + " ".repeat(WIDTH) + "\r");
    }
  }
}
