package io.keyjournal.vault;

import io.keyjournal.core.Key;
import io.keyjournal.core.KeyFilter;
import io.keyjournal.schemas.LossCause;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** What a marker does to the keys that it reaches, which all lie in its ranges. */
record Effect(List<KeyRows.Range> ranges, Predicate<Key> reaches, Consumer<KeyState> change) {
  static Effect purge(KeyFilter filter) {
    return new Effect(
        rangesOf(filter),
        filter::matches,
        state -> {
          // A write that is under way could be read before the purge gets to it.
          state.intents.outrankAll();
          state.drop();
        });
  }

  /** Of the keys whose events may be missing, keeps only what their servers still hold. */
  static Effect gap(KeyFilter keys) {
    return new Effect(rangesOf(keys), keys::matches, KeyState::readAgain);
  }

  private static List<KeyRows.Range> rangesOf(KeyFilter filter) {
    return filter.match().stream()
        .map(glob -> new KeyRows.Range(glob.prefix(), "", false))
        .toList();
  }

  /** A flush that has struck. What a repair put back since must not count, so nothing is read. */
  static Effect flush(String server) {
    return on(server, KeyState::drop);
  }

  /** Keeps only what the server (every server, if empty) still holds. */
  static Effect confirm(String server) {
    return on(server, KeyState::readAgain);
  }

  static Effect wipe(String server, LossCause cause) {
    if (cause == LossCause.FLUSH) {
      return on(
          server,
          state -> {
            state.lose(server);
            state.readAgain();
          });
    }
    // After a restart the values are needed at once, so their rows are not even looked at.
    return new Effect(
        List.of(new KeyRows.Range(new byte[0], server, true)),
        key -> true,
        state -> state.lose(server));
  }

  private static Effect on(String server, Consumer<KeyState> change) {
    return new Effect(
        List.of(KeyRows.Range.on(server)),
        key -> true,
        state -> {
          if (server.isEmpty() || server.equals(state.server)) {
            change.accept(state);
          }
        });
  }

  Effect onlyFor(Predicate<Key> keys) {
    return new Effect(ranges, keys.and(reaches), change);
  }
}
