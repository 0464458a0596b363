package io.keyjournal.sink.lookup;

import static io.keyjournal.sink.store.Samples.id;
import static io.keyjournal.sink.store.Samples.take;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.keyjournal.core.Key;
import io.keyjournal.core.KeyFilter;
import io.keyjournal.core.Pool;
import io.keyjournal.core.SnapshotId;
import io.keyjournal.core.operation.Progress;
import io.keyjournal.sink.restore.SnapshotSelection;
import io.keyjournal.sink.store.Part;
import io.keyjournal.sink.store.Samples;
import io.keyjournal.sink.store.Samples.Row;
import io.keyjournal.sink.store.SnapshotStore;
import io.keyjournal.sink.store.SnapshotWriter;
import io.keyjournal.sink.store.Stores;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class KeyLookupTest {
  @TempDir Path directory;

  private List<String> find(Optional<SnapshotId> snapshot, String key) {
    try (SnapshotStore store = Stores.open(directory.toString())) {
      SnapshotSelection selection = new SnapshotSelection(Pool.DEFAULT, snapshot, Optional.empty());
      return KeyLookup.run(store, selection, Key.of(key), Progress.NONE).found().stream()
          .map(found -> found.server() + " " + new String(found.item().value(), UTF_8))
          .toList();
    }
  }

  @Test
  void findsAKeyAsItWasInAChain() throws IOException {
    assertThatThrownBy(() -> find(Optional.empty(), "a"))
        .hasMessageContaining("there is no snapshot");
    try (SnapshotStore store = Stores.open(directory.toString())) {
      take(store, 1, List.of(Row.item("a", "1"), Row.item("a*", "2"), Row.item("c", "3")));
      take(store, 2, Optional.of(id(1)), List.of(Row.item("a", "new"), Row.tombstone("c")));
      try (SnapshotWriter narrow = store.begin(id(3))) {
        Part part = Samples.write(narrow, Samples.A, List.of(Row.item("other:1", "4")));
        narrow.commit(
            Samples.manifest(3, KeyFilter.of("other:*"), Optional.empty(), List.of(part)));
      }
    }

    assertThat(find(Optional.empty(), "a")).containsExactly("a:11211 new");
    assertThat(find(Optional.empty(), "a*")).containsExactly("a:11211 2");
    assertThat(find(Optional.empty(), "other:1")).containsExactly("a:11211 4");
    assertThat(find(Optional.empty(), "c")).isEmpty();
    assertThat(find(Optional.of(id(1)), "c")).containsExactly("a:11211 3");

    Files.writeString(directory.resolve("s2/manifest.json"), "{}");
    assertThatThrownBy(() -> find(Optional.empty(), "c")).hasMessageContaining("s2 is damaged");
  }
}
