package io.keyjournal.producer.adapter;

import com.google.code.yanf4j.core.Session;
import java.util.concurrent.CountDownLatch;
import net.rubyeye.xmemcached.CommandFactory;
import net.rubyeye.xmemcached.command.Command;
import net.rubyeye.xmemcached.command.binary.BinaryFlushAllCommand;
import net.rubyeye.xmemcached.utils.Protocol;

/** One {@code flush_all} on its way. Only its reply tells which server it went to. */
final class ObservedFlush extends ObservedCommand {
  private final AttachedClient attached;
  private final int delay;
  private final boolean mayRepeat;
  private volatile boolean givenUp;

  ObservedFlush(AttachedClient attached, CountDownLatch latch, int delay, boolean mayRepeat) {
    super(request(attached.protocol, delay), latch);
    this.attached = attached;
    this.delay = delay;
    this.mayRepeat = mayRepeat;
  }

  private static Command request(CommandFactory protocol, int delay) {
    if (delay <= 0 || protocol.getProtocol() != Protocol.Binary) {
      return protocol.createFlushAllCommand(new CountDownLatch(1), delay, false);
    }
    // Xmemcached 2.4.9 leaves no room for the delay.
    return new BinaryFlushAllCommand(new CountDownLatch(1), delay, false) {
      @Override
      protected byte getExtrasLength() {
        return Integer.BYTES;
      }
    };
  }

  ObservedFlush watched() {
    attached.unawaited.add(this);
    return this;
  }

  @Override
  public void encode() {
    super.encode();
    // Xmemcached 2.4.9 forgets to flip a delayed text flush that asks for a reply.
    if (!ioBuffer.hasRemaining()) {
      ioBuffer.flip();
    }
  }

  @Override
  void onReply(Session session) {
    if (isAccepted()) {
      attached.recorder.flushes().record(ClientSessions.serverOf(session), delay, attached.source);
    }
  }

  private boolean isAccepted() {
    return Boolean.TRUE.equals(request.getResult());
  }

  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // It cannot fail.
  void release(Session session) {
    if (isAccepted() && mayRepeat) {
      attached.recorder.flushes().mustRepeat(delay).thenAccept(must -> repeatIf(must, session));
    } else {
      countDownLatch();
    }
  }

  private void repeatIf(boolean must, Session session) {
    if (must && !cancel && !session.isClosed()) {
      session.write(new ObservedFlush(attached, latch, 0, false).watched());
    } else {
      countDownLatch();
    }
  }

  @Override
  void onNoReply() {
    givenUp = true;
    attached.recorder.flushes().recordUnanswered();
  }

  /** With no connection to watch, an overdue flush is taken for lost. */
  @Override
  boolean isLost() {
    return super.isLost() || givenUp;
  }
}
