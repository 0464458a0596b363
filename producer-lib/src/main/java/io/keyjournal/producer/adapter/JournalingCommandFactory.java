package io.keyjournal.producer.adapter;

import io.keyjournal.core.operation.BadInputException;
import io.keyjournal.recorder.Recorder;
import java.util.Collection;
import java.util.concurrent.CountDownLatch;
import net.rubyeye.xmemcached.CommandFactory;
import net.rubyeye.xmemcached.MemcachedClient;
import net.rubyeye.xmemcached.MemcachedSessionLocator;
import net.rubyeye.xmemcached.command.Command;
import net.rubyeye.xmemcached.command.CommandType;
import net.rubyeye.xmemcached.transcoders.Transcoder;
import net.rubyeye.xmemcached.utils.Protocol;
import org.jspecify.annotations.Nullable;

/**
 * Every overload of every cache call ends in one of these methods, with its wire key. A client is
 * built with this factory, and then {@linkplain #attach attached}.
 */
@SuppressWarnings({"rawtypes", "unchecked"}) // The interface has raw transcoders.
public final class JournalingCommandFactory extends ForwardingCommandFactory {
  private volatile @Nullable AttachedClient attachment;

  public JournalingCommandFactory(CommandFactory protocol) {
    super(protocol);
    if (protocol.getProtocol() != Protocol.Text && protocol.getProtocol() != Protocol.Binary) {
      throw new BadInputException("only the text and the binary protocol can be journaled");
    }
  }

  public AttachedClient attach(
      MemcachedClient client, MemcachedSessionLocator locator, Recorder recorder) {
    AttachedClient attached = new AttachedClient(client, protocol, locator, recorder);
    attachment = attached;
    return attached;
  }

  private AttachedClient attachment() {
    AttachedClient attached = attachment;
    if (attached == null) {
      throw new IllegalStateException("a journaled client cannot write before attach() returns");
    }
    return attached;
  }

  private Command store(
      CommandType type,
      String key,
      byte[] bytes,
      int ttl,
      Object value,
      long cas,
      boolean noreply,
      Transcoder transcoder) {
    return attachment()
        .write(WriteCall.store(type, key, bytes, ttl, transcoder.encode(value), cas), noreply);
  }

  @Override
  public Command createSetCommand(
      String key, byte[] bytes, int ttl, Object value, boolean noreply, Transcoder transcoder) {
    return store(CommandType.SET, key, bytes, ttl, value, 0, noreply, transcoder);
  }

  @Override
  public Command createAddCommand(
      String key, byte[] bytes, int ttl, Object value, boolean noreply, Transcoder transcoder) {
    return store(CommandType.ADD, key, bytes, ttl, value, 0, noreply, transcoder);
  }

  @Override
  public Command createReplaceCommand(
      String key, byte[] bytes, int ttl, Object value, boolean noreply, Transcoder transcoder) {
    return store(CommandType.REPLACE, key, bytes, ttl, value, 0, noreply, transcoder);
  }

  @Override
  public Command createCASCommand(
      String key,
      byte[] bytes,
      int ttl,
      Object value,
      long cas,
      boolean noreply,
      Transcoder transcoder) {
    return store(CommandType.CAS, key, bytes, ttl, value, cas, noreply, transcoder);
  }

  @Override
  public Command createAppendCommand(
      String key, byte[] bytes, Object value, boolean noreply, Transcoder transcoder) {
    return store(CommandType.APPEND, key, bytes, 0, value, 0, noreply, transcoder);
  }

  @Override
  public Command createPrependCommand(
      String key, byte[] bytes, Object value, boolean noreply, Transcoder transcoder) {
    return store(CommandType.PREPEND, key, bytes, 0, value, 0, noreply, transcoder);
  }

  @Override
  public Command createDeleteCommand(
      String key, byte[] bytes, int time, long cas, boolean noreply) {
    return attachment()
        .write(WriteCall.withoutValue(CommandType.DELETE, key, bytes, time, cas, 0), noreply);
  }

  @Override
  public Command createIncrDecrCommand(
      String key,
      byte[] bytes,
      long delta,
      long initial,
      int ttl,
      CommandType type,
      boolean noreply) {
    return attachment()
        .write(WriteCall.withoutValue(type, key, bytes, ttl, delta, initial), noreply);
  }

  @Override
  public Command createTouchCommand(
      String key, byte[] bytes, CountDownLatch latch, int ttl, boolean noreply) {
    return attachment()
        .write(WriteCall.withoutValue(CommandType.TOUCH, key, bytes, ttl, 0, 0), noreply);
  }

  @Override
  public Command createGetAndTouchCommand(
      String key, byte[] bytes, CountDownLatch latch, int ttl, boolean noreply) {
    if (getProtocol() != Protocol.Binary) {
      // It refuses, which must come before a guard announces anything.
      return protocol.createGetAndTouchCommand(key, bytes, latch, ttl, noreply);
    }
    return attachment()
        .write(WriteCall.withoutValue(CommandType.GAT, key, bytes, ttl, 0, 0), noreply);
  }

  @Override
  public Command createFlushAllCommand(CountDownLatch latch, int delay, boolean noreply) {
    return attachment().flush(latch, delay, noreply);
  }

  @Override
  public Command createGetCommand(
      String key, byte[] bytes, CommandType type, Transcoder transcoder) {
    Command get = protocol.createGetCommand(key, bytes, type, transcoder);
    AttachedClient attached = attachment;
    return attached == null ? get : attached.read(get);
  }

  @Override
  public <T> Command createGetMultiCommand(
      Collection<String> keys, CountDownLatch latch, CommandType type, Transcoder<T> transcoder) {
    Command multiGet = protocol.createGetMultiCommand(keys, latch, type, transcoder);
    AttachedClient attached = attachment;
    return attached == null ? multiGet : attached.read(multiGet, keys, latch);
  }
}
