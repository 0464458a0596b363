package io.keyjournal.sink.restore;

import io.keyjournal.core.Key;
import io.keyjournal.core.operation.Progress;
import io.keyjournal.core.table.KeyTable;
import io.keyjournal.journal.Journal;
import io.keyjournal.schemas.Command;
import io.keyjournal.schemas.KeyEvent;
import java.util.List;

/**
 * One server's items that are missing for no known reason. If the journal shows that it wrote one,
 * its writer would have journaled a delete too, so the loss is an accident and can be undone.
 */
final class UnexplainedLosses implements AutoCloseable {
  private static final int SIZE = 0;
  private static final int VOUCHED = 1;

  private final KeyTable table = new KeyTable(2);
  private long vouched;

  void add(Key key, int size) {
    table.set(table.findOrAdd(key), SIZE, size);
  }

  boolean isEmpty() {
    return table.size() == 0;
  }

  /** Finds out which of the missing items were written by apps that journal. */
  static void traceWriters(Journal journal, List<UnexplainedLosses> losses, Progress progress) {
    journal.readAll(
        (partition, event) -> {
          if (event instanceof Command command) {
            losses.forEach(items -> items.hear(command));
          }
        },
        progress);
  }

  /** Takes the journal's commands in their order, so that each key's last one decides. */
  private void hear(Command command) {
    long row = table.find(command.key());
    if (row != KeyTable.NONE && !(command instanceof Command.Touch)) {
      // Another size means that a client without the library wrote the item after this command.
      boolean gaveIt =
          command.size() == KeyEvent.UNKNOWN_SIZE || command.size() == table.get(row, SIZE);
      vouch(row, command instanceof Command.Update || (command instanceof Command.Set && gaveIt));
    }
  }

  private void vouch(long row, boolean journaled) {
    vouched += (journaled ? 1 : 0) - table.get(row, VOUCHED);
    table.set(row, VOUCHED, journaled ? 1 : 0);
  }

  boolean anyVouched() {
    return vouched > 0;
  }

  boolean takeIfVouched(Key key) {
    long row = table.find(key);
    if (row == KeyTable.NONE || table.get(row, VOUCHED) == 0) {
      return false;
    }
    vouch(row, false);
    return true;
  }

  @Override
  public void close() {
    table.close();
  }
}
