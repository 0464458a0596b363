package io.keyjournal.producer.adapter;

import io.keyjournal.core.Key;
import io.keyjournal.recorder.Mutation;
import io.keyjournal.recorder.Mutation.Kind;
import io.keyjournal.recorder.NewValue;
import java.util.Objects;
import java.util.concurrent.CountDownLatch;
import net.rubyeye.xmemcached.CommandFactory;
import net.rubyeye.xmemcached.command.Command;
import net.rubyeye.xmemcached.command.CommandType;
import net.rubyeye.xmemcached.transcoders.CachedData;
import org.jspecify.annotations.Nullable;

/**
 * A change to one key, as Xmemcached asks for it.
 *
 * @param key the wire key, after the key provider, sanitising and any namespace
 * @param value already encoded
 * @param operand the CAS of a cas or a delete, or the delta of an incr or a decr
 * @param initial the value of a counter that this call creates
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
record WriteCall(
    CommandType type,
    String key,
    byte[] keyBytes,
    int ttl,
    @Nullable CachedData value,
    long operand,
    long initial) {

  /** The result of counting on a missing key, upon which the client adds the initial value. */
  static final String NO_COUNTER = "NOT_FOUND";

  /** The TTL with which the binary protocol counts only on a key that exists. */
  private static final int NO_CREATION = -1;

  static WriteCall store(
      CommandType type, String key, byte[] keyBytes, int ttl, CachedData value, long cas) {
    return new WriteCall(type, key, keyBytes, ttl, value, cas, 0);
  }

  static WriteCall withoutValue(
      CommandType type, String key, byte[] keyBytes, int ttl, long operand, long initial) {
    return new WriteCall(type, key, keyBytes, ttl, null, operand, initial);
  }

  /** This call, in the form of one of the guard's attempts at it. */
  WriteCall as(Mutation attempt) {
    if (attempt.kind() == Kind.CAS) {
      return store(CommandType.CAS, key, keyBytes, ttl, data(), attempt.cas());
    }
    return attempt.kind() == Kind.UPDATE && isCounting()
        ? withoutValue(type, key, keyBytes, NO_CREATION, operand, initial)
        : this;
  }

  boolean isCounting() {
    return type == CommandType.INCR || type == CommandType.DECR;
  }

  /** What the client expects of a call that changed nothing. */
  @Nullable Object refusal() {
    return isCounting() ? NO_COUNTER : type == CommandType.GAT ? null : (Object) false;
  }

  /** In the recorder's words. A missing counter is left to the client unless {@code creates}. */
  Mutation toMutation(boolean creates, String source) {
    Kind kind =
        switch (type) {
          case SET -> Kind.SET;
          case ADD -> Kind.ADD;
          case REPLACE -> Kind.REPLACE;
          case CAS -> Kind.CAS;
          case TOUCH, GAT -> Kind.TOUCH;
          case DELETE -> Kind.DELETE;
          default -> creates && isCounting() ? Kind.UPDATE_OR_CREATE : Kind.UPDATE;
        };
    int size = value == null ? 0 : value.getData().length;
    return new Mutation(kind, Key.wrap(keyBytes), ttl, size, operand, source);
  }

  NewValue newValue() {
    return switch (type) {
      case SET, ADD, REPLACE, CAS -> NewValue.of(data().getData(), data().getFlag());
      case APPEND -> NewValue.appended(data().getData());
      case PREPEND -> NewValue.prepended(data().getData());
      case INCR -> NewValue.incremented(operand, initial);
      case DECR -> NewValue.decremented(operand, initial);
      default -> NewValue.NONE;
    };
  }

  Command toRequest(CommandFactory protocol, boolean noreply) {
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

  private CachedData data() {
    return Objects.requireNonNull(value);
  }
}
