package io.keyjournal.sink.store;

/** Takes one server's entries, from one thread at a time. */
public interface PartWriter extends AutoCloseable {
  /**
   * Stores an entry, which is valid only during the call. A key comes once, except that a crawl or
   * an imported dump may repeat one: that must not fail, and either entry may be read back.
   */
  void write(SnapshotEntry entry);

  /** Stores what is buffered, and says what the manifest must record. */
  Contents finish();

  /** Discards the part unless it was finished. Never throws. */
  @Override
  void close();
}
