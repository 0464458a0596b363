package io.keyjournal.sink.snapshot;

import io.keyjournal.schemas.Server;
import io.keyjournal.schemas.operation.Progress;
import io.keyjournal.sink.site.Steps;

/** One way to find the items that a server's part must hold. */
interface Selector {
  /**
   * What was learnt of the server.
   *
   * @param held how many matching items it holds
   * @param complete false if there may be matching keys that could not be found
   */
  record Census(long held, boolean complete) {}

  Census select(Server server, Copier copier, Steps steps, Progress progress);
}
