package io.keyjournal.wire;

import io.keyjournal.core.Server;
import io.keyjournal.core.operation.KeyJournalException;

/** The server was started with an option that stops it from listing its keys. */
public final class CrawlForbiddenException extends KeyJournalException {
  private static final long serialVersionUID = 1;

  CrawlForbiddenException(Server server, String option) {
    super("memcached at " + server + " does not list its keys: it was started with " + option);
  }
}
