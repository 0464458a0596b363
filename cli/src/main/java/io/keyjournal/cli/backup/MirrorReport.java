package io.keyjournal.cli.backup;

import io.keyjournal.api.Keyed;
import io.keyjournal.cli.command.Exit;
import io.keyjournal.cli.terminal.Humanize;
import io.keyjournal.cli.terminal.Terminal;
import io.keyjournal.http.Samples;
import io.keyjournal.replication.mirror.MirrorStatus;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Tells how a mirror is doing: its problems as they come and go, a long lag, and its totals. */
final class MirrorReport {
  private static final Duration LONG_LAG = Duration.ofSeconds(10);

  record Rejection(@Nullable String key, @Nullable String keyBase64, String reason)
      implements Keyed {}

  record Mirrored(
      long copied,
      long present,
      long deleted,
      long rejected,
      List<Rejection> rejections,
      double lagSeconds,
      List<String> problems,
      boolean partial) {}

  private final Terminal terminal;
  private List<String> problems = List.of();
  private boolean lagging;

  MirrorReport(Terminal terminal) {
    this.terminal = terminal;
  }

  void update(MirrorStatus status) {
    if (!status.problems().equals(problems)) {
      problems = status.problems();
      terminal.remark(
          problems.isEmpty() ? "Everything answers again" : String.join("; ", problems));
    }
    boolean behind = status.lag().compareTo(LONG_LAG) > 0;
    if (behind != lagging) {
      lagging = behind;
      terminal.remark(
          behind
              ? "The standby is over " + LONG_LAG.toSeconds() + " s behind"
              : "The standby has caught up");
    }
  }

  static Exit print(Terminal terminal, MirrorStatus status) {
    List<Rejection> rejections =
        status.rejections().stream()
            .map(
                item ->
                    new Rejection(Keyed.text(item.key()), Keyed.base64(item.key()), item.reason()))
            .toList();
    terminal.result(
        new Mirrored(
            status.copied(),
            status.present(),
            status.deleted(),
            status.rejected(),
            rejections,
            status.lag().toMillis() / 1000.0,
            status.problems(),
            status.isPartial()),
        () -> {
          terminal.line(
              "Copied "
                  + Humanize.count(status.copied(), "item")
                  + "; "
                  + Humanize.count(status.present())
                  + " present, "
                  + Humanize.count(status.deleted())
                  + " deleted, "
                  + Humanize.count(status.rejected())
                  + " rejected");
          rejections.forEach(
              item -> terminal.line("Rejected: " + item.toKey() + ": " + item.reason()));
          status.problems().forEach(terminal::line);
        });
    return Exit.partialIf(status.isPartial());
  }

  static void measure(MirrorStatus status, Samples samples) {
    samples.gauge(
        "mirror_lag_seconds",
        "How long ago the standbys last held every journaled change",
        status.lag().toMillis() / 1000.0);
    samples.gauge("mirror_lag_events", "Events that are not applied yet", status.lagEvents());
    samples.gauge(
        "mirror_problems", "Servers, and Kafka, that do not answer", status.problems().size());
    samples.counter("mirror_copied", "Items written to a standby", status.copied());
    samples.counter("mirror_deleted", "Items removed from a standby", status.deleted());
    samples.counter("mirror_rejected", "Items that could not be copied", status.rejected());
  }
}
