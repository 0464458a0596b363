package io.keyjournal.cli.keys;

import io.keyjournal.api.KeyEntry;
import io.keyjournal.cli.terminal.Humanize;
import io.keyjournal.cli.terminal.Table;
import picocli.CommandLine.Command;

@Command(
    name = "lost",
    description = "List the keys that went before their deadline, and why.",
    footer = {"  keyjournal lost 'session:*'", "  keyjournal lost --server cache2:11211 --count"})
public final class LostCommand extends ListingAction {
  @Override
  String state() {
    return "lost";
  }

  @Override
  Table newTable() {
    return new Table("KEY", "SERVER", "CAUSE", "LOST AT", "LIFE LEFT");
  }

  @Override
  void addRow(Table table, KeyEntry entry) {
    table.row(
        entry.toKey(),
        entry.server(),
        entry.cause(),
        Humanize.time(entry.updatedAt()),
        lifeLeft(entry));
  }

  static String lifeLeft(KeyEntry lost) {
    Long seconds = lost.secondsLeft();
    return seconds == null ? "no expiry" : Humanize.seconds(seconds);
  }
}
