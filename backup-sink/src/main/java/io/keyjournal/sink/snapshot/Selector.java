package io.keyjournal.sink.snapshot;

import io.keyjournal.core.Server;
import io.keyjournal.core.operation.Progress;
import io.keyjournal.core.operation.ProgressCounter;

/** One way to find the items that a server's part must hold. */
interface Selector {
  /**
   * What was learnt of the server.
   *
   * @param held how many matching items it holds
   * @param complete false if there may be matching keys that could not be found
   */
  record Census(long held, boolean complete) {}

  Census select(Server server, PartCopier copier, ProgressCounter steps, Progress progress);
}
