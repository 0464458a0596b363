package io.keyjournal.producer.send;

import com.google.code.yanf4j.core.Session;
import java.util.concurrent.CountDownLatch;
import net.rubyeye.xmemcached.CommandFactory;
import net.rubyeye.xmemcached.command.Command;
import net.rubyeye.xmemcached.command.binary.BinaryFlushAllCommand;
import net.rubyeye.xmemcached.utils.Protocol;

/** The exchange of one {@code flush_all}. Only its reply tells which server it went to. */
final class FlushExchange extends Exchange {
  private final CommandFactory protocol;
  private final int delay;
  private final boolean mayRepeat;
  private final Flushes flushes;
  private final Unawaited unawaited;
  private volatile boolean givenUp;

  /** A flush may be repeated only while its caller waits, as it would take later writes too. */
  FlushExchange(
      CommandFactory protocol,
      CountDownLatch latch,
      int delay,
      boolean mayRepeat,
      Flushes flushes,
      Unawaited unawaited) {
    super(request(protocol, delay), latch);
    this.protocol = protocol;
    this.delay = delay;
    this.mayRepeat = mayRepeat;
    this.flushes = flushes;
    this.unawaited = unawaited;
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

  FlushExchange watched() {
    unawaited.add(this);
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
      flushes.journal(Sessions.serverOf(session), delay);
    }
  }

  private boolean isAccepted() {
    return Boolean.TRUE.equals(request.getResult());
  }

  @Override
  void release(Session session) {
    if (isAccepted() && mayRepeat && delay <= 0) {
      flushes.onceRepairsHaveStopped(() -> repeat(session), this::countDownLatch);
    } else {
      countDownLatch();
    }
  }

  private void repeat(Session session) {
    if (cancel || session.isClosed()) {
      countDownLatch();
    } else {
      session.write(new FlushExchange(protocol, latch, 0, false, flushes, unawaited).watched());
    }
  }

  @Override
  void onNoReply() {
    givenUp = true;
    flushes.journalUnanswered();
  }

  /** With no connection to watch, an overdue flush is taken for lost. */
  @Override
  boolean isLost() {
    return super.isLost() || givenUp;
  }
}
