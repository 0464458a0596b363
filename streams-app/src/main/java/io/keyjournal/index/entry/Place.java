package io.keyjournal.index.entry;

import io.keyjournal.core.Key;

/** Where a listing has come to: the key and server of its last entry. */
public record Place(Key key, String server) {

  public static Place of(Entry entry) {
    return new Place(entry.key(), entry.server());
  }

  public boolean isBefore(Entry entry) {
    int byKey = key.compareTo(entry.key());
    return byKey < 0 || (byKey == 0 && server.compareTo(entry.server()) < 0);
  }
}
