package io.keyjournal.index.store;

/** The names under which the index's own work appears in the journal. */
public final class IndexSources {
  public static final String RECONCILE = "keyjournal-reconcile";
  public static final String WATCHER = "keyjournal-watcher";
  public static final String PURGE = "keyjournal-purge";

  private IndexSources() {}
}
