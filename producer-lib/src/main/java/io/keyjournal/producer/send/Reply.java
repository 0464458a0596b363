package io.keyjournal.producer.send;

import net.rubyeye.xmemcached.exception.MemcachedException;
import org.jspecify.annotations.Nullable;

/**
 * What a server answered.
 *
 * @param result as Xmemcached's client expects it of the command
 * @param changed whether a certain event was journaled for it
 */
public record Reply(@Nullable Object result, @Nullable Exception error, boolean changed) {
  /** The result of counting on a missing key, upon which the client adds the initial value. */
  public static final String NO_COUNTER = "NOT_FOUND";

  public static Reply unchanged(@Nullable Object result) {
    return new Reply(result, null, false);
  }

  public @Nullable Object resultOrThrow() throws MemcachedException {
    if (error != null) {
      throw error instanceof MemcachedException known ? known : new MemcachedException(error);
    }
    return result;
  }
}
