package io.keyjournal.recorder;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.LongUnaryOperator;

/**
 * What a key will hold if a guarded write succeeds. The sink gets it before the write is sent, so
 * that it outlasts a server that dies before the vault has read it.
 */
public final class NewValue {
  /** For a touch or a delete, or if the writer cannot tell. */
  public static final NewValue NONE = new NewValue(current -> Optional.empty());

  private final Function<Optional<CacheItem>, Optional<CacheItem>> fromCurrent;

  private NewValue(Function<Optional<CacheItem>, Optional<CacheItem>> fromCurrent) {
    this.fromCurrent = fromCurrent;
  }

  /** For a set, add, replace or cas. */
  public static NewValue of(byte[] value, int flags) {
    return new NewValue(current -> Optional.of(item(value, flags)));
  }

  public static NewValue appended(byte[] end) {
    return new NewValue(current -> current.map(old -> joined(old.value(), end, old.flags())));
  }

  public static NewValue prepended(byte[] start) {
    return new NewValue(current -> current.map(old -> joined(start, old.value(), old.flags())));
  }

  /** Both numbers are unsigned. The initial one counts only if the call creates the counter. */
  public static NewValue incremented(long delta, long initial) {
    return counted(count -> count + delta, initial);
  }

  /** As {@link #incremented}; memcached stops at 0. */
  public static NewValue decremented(long delta, long initial) {
    return counted(count -> Long.compareUnsigned(count, delta) < 0 ? 0 : count - delta, initial);
  }

  private static NewValue counted(LongUnaryOperator step, long initial) {
    return new NewValue(
        current ->
            current.isEmpty() ? Optional.of(counter(initial, 1, 0)) : count(current.get(), step));
  }

  private static Optional<CacheItem> count(CacheItem old, LongUnaryOperator step) {
    try {
      long count = Long.parseUnsignedLong(new String(old.value(), US_ASCII).strip());
      return Optional.of(counter(step.applyAsLong(count), old.value().length, old.flags()));
    } catch (NumberFormatException refusedByMemcachedToo) {
      return Optional.empty();
    }
  }

  /** memcached pads a counter that shrinks. */
  private static CacheItem counter(long count, int length, int flags) {
    String digits = Long.toUnsignedString(count);
    String padding = " ".repeat(Math.max(0, length - digits.length()));
    return item((digits + padding).getBytes(US_ASCII), flags);
  }

  private static CacheItem joined(byte[] start, byte[] end, int flags) {
    return item(ByteBuffer.allocate(start.length + end.length).put(start).put(end).array(), flags);
  }

  private static CacheItem item(byte[] value, int flags) {
    return new CacheItem(value, flags, 0, CacheItem.NO_CAS);
  }

  Optional<CacheItem> after(Optional<CacheItem> current) {
    return fromCurrent.apply(current);
  }
}
