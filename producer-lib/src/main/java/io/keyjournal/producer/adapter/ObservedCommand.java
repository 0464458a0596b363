package io.keyjournal.producer.adapter;

import com.google.code.yanf4j.core.Session;
import java.nio.ByteBuffer;
import java.util.concurrent.CountDownLatch;
import net.rubyeye.xmemcached.command.Command;
import net.rubyeye.xmemcached.command.CommandType;
import net.rubyeye.xmemcached.command.StoreCommand;
import net.rubyeye.xmemcached.impl.MemcachedHandler;
import net.rubyeye.xmemcached.impl.MemcachedTCPSession;

/**
 * Carries a request through Xmemcached, to see its reply and the connection that it came on. The
 * reply is journaled on the network thread, so in the server's order, and however late it is.
 */
abstract class ObservedCommand extends Command {
  final Command request;
  private final long startedAt = System.nanoTime();
  private volatile boolean answered;
  private volatile boolean lost;
  private boolean reportedUnanswered;

  ObservedCommand(Command request, CountDownLatch latch) {
    super(request.getKey(), request.getKeyBytes(), unmergeable(request.getCommandType()), latch);
    this.request = request;
  }

  /** Xmemcached rebuilds adjacent binary sets as one command, which answers them out of order. */
  private static CommandType unmergeable(CommandType type) {
    return type == CommandType.SET ? CommandType.SET_MANY : type;
  }

  /** Journals the reply. It must not block. */
  abstract void onReply(Session session);

  /** Lets the caller go on. */
  void release(Session session) {
    countDownLatch();
  }

  /** Journals that the outcome is unknown. */
  abstract void onNoReply();

  @Override
  public void encode() {
    request.encode();
    ioBuffer = request.getIoBuffer();
    // Xmemcached lets go of our buffer once it is written, but knows nothing of the request's.
    request.setIoBuffer(MemcachedHandler.EMPTY_BUF);
    if (request instanceof StoreCommand store) {
      store.setValue(null);
    }
  }

  @Override
  public final boolean decode(MemcachedTCPSession session, ByteBuffer buffer) {
    if (!request.decode(session, buffer)) {
      return false;
    }
    synchronized (this) {
      onReply(session);
      answered = true;
    }
    // Outside the lock, which the caller would otherwise wake up to find taken.
    release(session);
    return true;
  }

  /** Xmemcached calls this when the connection closes before the reply. */
  @Override
  public final void setException(Exception closed) {
    super.setException(closed);
    lost = true;
  }

  /** Whether the reply has come, and is in the outbox. */
  final boolean isAnswered() {
    return answered;
  }

  /** Whether no reply can come any more. */
  boolean isLost() {
    return lost;
  }

  final long ageNanos() {
    return System.nanoTime() - startedAt;
  }

  /** Journals, once, that the outcome is unknown, unless the reply has come. */
  final synchronized void reportUnanswered() {
    if (!answered && !reportedUnanswered) {
      reportedUnanswered = true;
      onNoReply();
    }
  }

  /** Xmemcached's own would show the value. */
  @Override
  public final String toString() {
    return commandType.name();
  }
}
