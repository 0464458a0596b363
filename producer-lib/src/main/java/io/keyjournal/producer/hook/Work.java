package io.keyjournal.producer.hook;

import java.util.concurrent.TimeoutException;
import net.rubyeye.xmemcached.exception.MemcachedException;
import org.jspecify.annotations.Nullable;

/** Our part of a cache call, which fails as any cache call may. */
@FunctionalInterface
interface Work<T> {
  @Nullable T within(long timeoutMillis)
      throws MemcachedException, TimeoutException, InterruptedException;

  /**
   * Runs work inside one of Xmemcached's callbacks. They declare no exceptions, but the client's
   * methods around them declare all three, so a failure passes through as it is.
   */
  static <T> @Nullable T run(Work<T> work, long timeoutMillis) {
    try {
      return work.within(timeoutMillis);
    } catch (MemcachedException | TimeoutException | InterruptedException e) {
      throw Work.<RuntimeException>undeclared(e);
    }
  }

  @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"})
  private static <E extends Exception> E undeclared(Exception failure) throws E {
    throw (E) failure;
  }
}
