package io.keyjournal.cli.keys;

import io.keyjournal.api.KeyEntry;
import io.keyjournal.cli.terminal.Humanize;
import io.keyjournal.cli.terminal.Table;
import picocli.CommandLine.Command;

@Command(
    name = "keys",
    description = "List the live keys that match a glob, in byte order.",
    footer = {
      "  keyjournal keys 'session:*' --limit 20",
      "  keyjournal keys 'Shop.*' --source shop-web --written-after 15m --count"
    })
public final class KeysCommand extends ListingAction {
  @Override
  String state() {
    return "live";
  }

  @Override
  Table newTable() {
    return new Table("KEY", "SERVER", "SIZE>", "EXPIRES", "SOURCE");
  }

  @Override
  void addRow(Table table, KeyEntry entry) {
    table.row(
        entry.toKey(),
        entry.server(),
        entry.size(),
        Humanize.expiry(entry.expiresAt()),
        entry.source());
  }
}
