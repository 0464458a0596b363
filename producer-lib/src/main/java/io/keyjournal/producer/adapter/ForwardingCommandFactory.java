package io.keyjournal.producer.adapter;

import java.net.InetSocketAddress;
import java.util.concurrent.CountDownLatch;
import net.rubyeye.xmemcached.CommandFactory;
import net.rubyeye.xmemcached.buffer.BufferAllocator;
import net.rubyeye.xmemcached.command.Command;
import net.rubyeye.xmemcached.utils.Protocol;

/** Forwards the commands that neither read nor change an item. */
abstract class ForwardingCommandFactory implements CommandFactory {
  final CommandFactory protocol;

  ForwardingCommandFactory(CommandFactory protocol) {
    this.protocol = protocol;
  }

  @Override
  public Protocol getProtocol() {
    return protocol.getProtocol();
  }

  @Override
  @SuppressWarnings("deprecation")
  public void setBufferAllocator(BufferAllocator allocator) {
    protocol.setBufferAllocator(allocator);
  }

  @Override
  public Command createVersionCommand(CountDownLatch latch, InetSocketAddress server) {
    return protocol.createVersionCommand(latch, server);
  }

  @Override
  public Command createStatsCommand(InetSocketAddress server, CountDownLatch latch, String item) {
    return protocol.createStatsCommand(server, latch, item);
  }

  @Override
  public Command createVerbosityCommand(CountDownLatch latch, int level, boolean noreply) {
    return protocol.createVerbosityCommand(latch, level, noreply);
  }

  @Override
  public Command createAuthListMechanismsCommand(CountDownLatch latch) {
    return protocol.createAuthListMechanismsCommand(latch);
  }

  @Override
  public Command createAuthStartCommand(String mechanism, CountDownLatch latch, byte[] data) {
    return protocol.createAuthStartCommand(mechanism, latch, data);
  }

  @Override
  public Command createAuthStepCommand(String mechanism, CountDownLatch latch, byte[] data) {
    return protocol.createAuthStepCommand(mechanism, latch, data);
  }

  @Override
  public Command createQuitCommand() {
    return protocol.createQuitCommand();
  }

  @Override
  public Command createAutoDiscoveryCacheConfigCommand(String subCommand, String key) {
    return protocol.createAutoDiscoveryCacheConfigCommand(subCommand, key);
  }
}
