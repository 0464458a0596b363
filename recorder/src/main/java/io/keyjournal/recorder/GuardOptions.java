package io.keyjournal.recorder;

import io.keyjournal.core.Glob;
import io.keyjournal.core.KeyFilter;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import javax.net.ssl.SSLContext;

/**
 * What a writer guards, and where the vault is.
 *
 * @param token empty for none
 * @param timeout how long a write may wait for Kafka, and a miss for the sink
 * @param writeThrough whether a write goes ahead when Kafka does not answer
 * @param missInDoubt whether a key counts as missing when the vault cannot say. If not, the call
 *     fails with an {@link UnavailableException}, so that a miss always means absent
 * @param removesAnyway whether a removal that fails for want of Kafka is still made, and journaled
 *     later. That is for clients that ignore the error, and tell their user of a logout
 */
public record GuardOptions(
    List<Glob> patterns,
    URI sink,
    String token,
    Duration timeout,
    boolean writeThrough,
    boolean missInDoubt,
    boolean removesAnyway,
    Optional<SSLContext> tls) {

  /** For callers who heed errors, and a sink whose certificate, if it has one, the JVM trusts. */
  public GuardOptions(
      List<Glob> patterns,
      URI sink,
      String token,
      Duration timeout,
      boolean writeThrough,
      boolean missInDoubt) {
    this(patterns, sink, token, timeout, writeThrough, missInDoubt, false, Optional.empty());
  }

  public GuardOptions {
    patterns = List.copyOf(patterns);
  }

  KeyFilter keys() {
    return new KeyFilter(patterns, List.of());
  }

  /** Leaves out the token. */
  @Override
  public String toString() {
    return patterns + " at " + sink;
  }
}
