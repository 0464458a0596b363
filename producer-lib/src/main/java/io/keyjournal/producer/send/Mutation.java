package io.keyjournal.producer.send;

import io.keyjournal.core.Deadline;
import java.util.Objects;
import java.util.concurrent.CountDownLatch;
import net.rubyeye.xmemcached.CommandFactory;
import net.rubyeye.xmemcached.command.Command;
import net.rubyeye.xmemcached.command.CommandType;
import net.rubyeye.xmemcached.transcoders.CachedData;
import org.jspecify.annotations.Nullable;

/**
 * A change to one key that an app asked for.
 *
 * @param key the wire key, after the key provider, sanitising and any namespace
 * @param value already encoded
 * @param operand the CAS of a cas or a delete, or the delta of an incr or a decr
 * @param initial the value of a counter that this call creates
 * @param intent the id under which a guarded call was announced; otherwise empty
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
public record Mutation(
    CommandType type,
    String key,
    byte[] keyBytes,
    int ttl,
    @Nullable CachedData value,
    long operand,
    long initial,
    String intent) {

  public static Mutation store(
      CommandType type, String key, byte[] keyBytes, int ttl, CachedData value, long cas) {
    return new Mutation(type, key, keyBytes, ttl, value, cas, 0, "");
  }

  public static Mutation withoutValue(
      CommandType type, String key, byte[] keyBytes, int ttl, long operand, long initial) {
    return new Mutation(type, key, keyBytes, ttl, null, operand, initial, "");
  }

  public Mutation announcedAs(String id) {
    return new Mutation(type, key, keyBytes, ttl, value, operand, initial, id);
  }

  Mutation lessItsValue() {
    return new Mutation(type, key, keyBytes, ttl, null, operand, initial, intent);
  }

  /** This store, made to depend on the item's CAS. */
  public Mutation asCas(long cas) {
    return new Mutation(CommandType.CAS, key, keyBytes, ttl, value, cas, initial, intent);
  }

  public boolean isCounting() {
    return type == CommandType.INCR || type == CommandType.DECR;
  }

  private boolean isTouch() {
    return type == CommandType.TOUCH || type == CommandType.GAT;
  }

  /** Whether it ends the item: a touch to a time in the past does, as a delete does. */
  public boolean isRemoval() {
    if (!isTouch()) {
      return type == CommandType.DELETE;
    }
    long now = System.currentTimeMillis();
    return Deadline.ofTtl(ttl, now).hasPassed(now);
  }

  /** A new request for it, which asks for a reply. */
  public Command toRequest(CommandFactory protocol) {
    return toRequest(protocol, false);
  }

  public Command toRequest(CommandFactory protocol, boolean noreply) {
    RawTranscoder raw = RawTranscoder.INSTANCE;
    return switch (type) {
      case SET -> protocol.createSetCommand(key, keyBytes, ttl, data(), noreply, raw);
      case ADD -> protocol.createAddCommand(key, keyBytes, ttl, data(), noreply, raw);
      case REPLACE -> protocol.createReplaceCommand(key, keyBytes, ttl, data(), noreply, raw);
      case CAS -> protocol.createCASCommand(key, keyBytes, ttl, data(), operand, noreply, raw);
      case APPEND -> protocol.createAppendCommand(key, keyBytes, data(), noreply, raw);
      case PREPEND -> protocol.createPrependCommand(key, keyBytes, data(), noreply, raw);
      case DELETE -> protocol.createDeleteCommand(key, keyBytes, ttl, operand, noreply);
      case TOUCH -> protocol.createTouchCommand(key, keyBytes, new CountDownLatch(1), ttl, noreply);
      case GAT ->
          protocol.createGetAndTouchCommand(key, keyBytes, new CountDownLatch(1), ttl, noreply);
      default ->
          protocol.createIncrDecrCommand(key, keyBytes, operand, initial, ttl, type, noreply);
    };
  }

  CachedData data() {
    return Objects.requireNonNull(value);
  }
}
