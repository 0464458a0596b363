package io.keyjournal.cli.keys;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.keyjournal.api.Keyed;
import io.keyjournal.cli.command.Exit;
import io.keyjournal.cli.terminal.Humanize;
import io.keyjournal.cli.terminal.Table;
import io.keyjournal.cli.terminal.Terminal;
import io.keyjournal.core.Key;
import io.keyjournal.core.operation.BadInputException;
import io.keyjournal.core.operation.KeyJournalException;
import io.keyjournal.sink.lookup.KeyLookup;
import io.keyjournal.sink.restore.SnapshotSelection;
import io.keyjournal.sink.store.SnapshotStore;
import io.keyjournal.wire.Item;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Shows one key as a backup holds it. */
final class BackupLookup {
  record Copy(
      String snapshot,
      Instant takenAt,
      String server,
      @Nullable Instant expiresAt,
      int size,
      long flags,
      @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String valueBase64) {}

  record Copies(@Nullable String key, @Nullable String keyBase64, List<Copy> found, boolean partial)
      implements Keyed {}

  private final Terminal terminal;
  private final Key key;
  private final boolean withValue;

  BackupLookup(Terminal terminal, Key key, boolean withValue) {
    this.terminal = terminal;
    this.key = key;
    this.withValue = withValue;
  }

  /** Closes the store. */
  Exit run(SnapshotStore store, SnapshotSelection selection) {
    try (store) {
      KeyLookup.Result result =
          terminal.withProgress(progress -> KeyLookup.run(store, selection, key, progress));
      if (result.found().isEmpty()) {
        throw new KeyJournalException(
            "the backup does not hold that key" + (result.partial() ? ", but it is partial" : ""));
      }
      List<Copy> copies = result.found().stream().map(this::describe).toList();
      terminal.result(
          new Copies(Keyed.text(key), Keyed.base64(key), copies, result.partial()),
          withValue ? () -> printValue(result.found()) : () -> printTable(copies));
      return Exit.partialIf(result.partial());
    }
  }

  private Copy describe(KeyLookup.Found found) {
    Item item = found.item();
    return new Copy(
        found.snapshot().toString(),
        found.takenAt(),
        found.server().name(),
        item.deadline().instant().orElse(null),
        item.size(),
        Integer.toUnsignedLong(item.flags()),
        withValue ? Base64.getEncoder().encodeToString(item.value()) : null);
  }

  private void printTable(List<Copy> copies) {
    Table table = new Table("SNAPSHOT", "TAKEN", "SERVER", "SIZE>", "FLAGS>", "EXPIRES");
    for (Copy copy : copies) {
      table.row(
          copy.snapshot(),
          Humanize.ago(copy.takenAt()),
          copy.server(),
          copy.size(),
          Long.toString(copy.flags()),
          Humanize.expiry(copy.expiresAt()));
    }
    terminal.table(table);
  }

  private void printValue(List<KeyLookup.Found> found) {
    if (found.size() > 1) {
      throw new BadInputException(
          "the key is on " + found.size() + " servers: choose with --server");
    }
    terminal.value(found.get(0).item().value());
  }
}
