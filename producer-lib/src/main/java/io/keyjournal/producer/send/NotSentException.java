package io.keyjournal.producer.send;

import net.rubyeye.xmemcached.exception.MemcachedException;

/** A mutation found no connection, so it cannot land later. */
public final class NotSentException extends MemcachedException {
  private static final long serialVersionUID = 1;

  NotSentException(MemcachedException noConnection) {
    super(noConnection.getMessage(), noConnection);
  }
}
