package io.keyjournal.server.http;

import io.keyjournal.core.operation.KeyJournalException;
import org.jspecify.annotations.Nullable;

/** A request that is answered with an error status of its own. */
public final class Refusal extends KeyJournalException {
  private static final long serialVersionUID = 1;

  private final int status;
  private final @Nullable String parameter;

  public Refusal(int status, String detail) {
    this(status, detail, null);
  }

  private Refusal(int status, String detail, @Nullable String parameter) {
    super(detail);
    this.status = status;
    this.parameter = parameter;
  }

  public static Refusal ofParameter(String name, String why) {
    return new Refusal(400, name + ": " + why, name);
  }

  int status() {
    return status;
  }

  @Nullable String parameter() {
    return parameter;
  }
}
