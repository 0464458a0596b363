package io.keyjournal.producer.adapter;

import com.google.code.yanf4j.core.Session;
import io.keyjournal.recorder.Mutation;
import io.keyjournal.recorder.Recorder;
import io.keyjournal.recorder.WriteOutcome;
import java.util.concurrent.CountDownLatch;
import net.rubyeye.xmemcached.MemcachedClient;
import net.rubyeye.xmemcached.command.Command;
import net.rubyeye.xmemcached.command.binary.BaseBinaryCommand;
import net.rubyeye.xmemcached.command.binary.ResponseStatus;
import net.rubyeye.xmemcached.exception.MemcachedException;
import net.rubyeye.xmemcached.exception.MemcachedServerException;
import org.jspecify.annotations.Nullable;

/** One mutation on its way. It keeps no value alive once that is written. */
final class ObservedWrite extends ObservedCommand {
  private final Recorder recorder;
  private final Mutation mutation;
  private volatile @Nullable Session sentOn;
  private WriteOutcome outcome = WriteOutcome.UNANSWERED;

  ObservedWrite(Command request, CountDownLatch latch, Recorder recorder, Mutation mutation) {
    super(request, latch);
    this.recorder = recorder;
    this.mutation = mutation;
  }

  Session sendThrough(MemcachedClient client) throws MemcachedException {
    try {
      Session session = client.getConnector().send(this);
      sentOn = session;
      return session;
    } catch (MemcachedException noConnection) {
      outcome = WriteOutcome.NOT_SENT;
      setException(noConnection);
      reportUnanswered();
      throw noConnection;
    }
  }

  WriteOutcome outcome() {
    return outcome;
  }

  /** The reply, as the client expects it of the command. */
  @Nullable Object resultOrThrow() throws MemcachedException {
    if (!isAnswered()) {
      throw getException() instanceof MemcachedException why
          ? new MemcachedException(why.getMessage(), why)
          : new MemcachedException(ClientSessions.CLOSED);
    }
    if (request.getException() != null) {
      throw DeferredCommand.asMemcachedException(request.getException());
    }
    return request.getResult();
  }

  @Override
  void onReply(Session session) {
    WriteOutcome replied = readOutcome();
    recorder.record(mutation, replied, ClientSessions.serverOf(session));
    outcome = replied;
  }

  private WriteOutcome readOutcome() {
    if (request.getException() != null) {
      return request.getException() instanceof MemcachedServerException
          ? WriteOutcome.SERVER_ERROR
          : WriteOutcome.CLIENT_ERROR;
    }
    Object reply = request.getResult();
    if (reply != null && !reply.equals(false) && !reply.equals(WriteCall.NO_COUNTER)) {
      return WriteOutcome.APPLIED;
    }
    // As text, Xmemcached does not say why a cas failed, which is all one to the recorder.
    boolean exists =
        request instanceof BaseBinaryCommand binary
            ? binary.getResponseStatus() == ResponseStatus.KEY_EXISTS
            : mutation.kind() == Mutation.Kind.ADD;
    return exists ? WriteOutcome.EXISTS : WriteOutcome.NOT_FOUND;
  }

  @Override
  void onNoReply() {
    Session session = sentOn;
    recorder.record(mutation, outcome, session == null ? "" : ClientSessions.serverOf(session));
  }

  /** A closing connection drops the requests that it has not written without a word. */
  @Override
  boolean isLost() {
    Session session = sentOn;
    return super.isLost() || (session != null && session.isClosed());
  }
}
