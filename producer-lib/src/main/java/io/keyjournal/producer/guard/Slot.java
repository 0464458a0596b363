package io.keyjournal.producer.guard;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.code.yanf4j.core.Session;
import io.keyjournal.core.Lease;
import io.keyjournal.producer.send.Mutation;
import io.keyjournal.producer.send.RawTranscoder;
import io.keyjournal.producer.send.Reply;
import io.keyjournal.producer.send.Sessions;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.TimeoutException;
import net.rubyeye.xmemcached.CommandFactory;
import net.rubyeye.xmemcached.MemcachedClient;
import net.rubyeye.xmemcached.command.Command;
import net.rubyeye.xmemcached.command.CommandType;
import net.rubyeye.xmemcached.exception.MemcachedException;
import net.rubyeye.xmemcached.transcoders.CachedData;
import net.rubyeye.xmemcached.utils.Protocol;
import org.jspecify.annotations.Nullable;

/**
 * One key's place in memcached, read and written without the journal. It keeps to one connection,
 * since a CAS means nothing on another server or after a restart.
 */
final class Slot {
  private static final int LEASE_SECONDS = 10;

  /** A time in 1970. The text protocol has no delete that takes a CAS. */
  private static final Copy EXPIRED = Copy.of(new byte[0], Lease.FLAGS, 2_592_001);

  /** Whether a lease was replaced, and what the key held right afterwards. */
  record Swap(boolean stored, @Nullable CachedData held) {
    static final Swap NONE = new Swap(false, null);
  }

  private final MemcachedClient client;
  private final CommandFactory protocol;
  private final String key;
  private final byte[] bytes;
  private final long timeoutMillis;
  private @Nullable Session session;

  Slot(MemcachedClient client, CommandFactory protocol, String key, long timeoutMillis) {
    this.client = client;
    this.protocol = protocol;
    this.key = key;
    this.timeoutMillis = timeoutMillis;
    bytes = key.getBytes(UTF_8);
  }

  byte[] key() {
    return bytes;
  }

  String server() {
    return Sessions.serverOf(Objects.requireNonNull(session));
  }

  @Nullable CachedData read() throws MemcachedException, TimeoutException, InterruptedException {
    Command gets =
        protocol.createGetCommand(key, bytes, CommandType.GETS_ONE, RawTranscoder.INSTANCE);
    Sessions.await(client, gets, write(gets), timeoutMillis);
    CachedData held =
        (CachedData) new Reply(gets.getResult(), gets.getException(), false).resultOrThrow();
    if (held != null && held.getCas() == 0) {
      throw new MemcachedException("a guard needs CAS, but " + server() + " runs with -C");
    }
    return held;
  }

  /** Adds a lease, and returns what the key then holds: anyone's lease, a value or nothing. */
  @Nullable CachedData lease() throws MemcachedException, TimeoutException, InterruptedException {
    CachedData lease = new CachedData(Lease.FLAGS, Lease.newValue());
    write(Mutation.store(CommandType.ADD, key, bytes, LEASE_SECONDS, lease, 0).toRequest(protocol));
    return read();
  }

  /**
   * As text, Xmemcached writes flags from 2^31 up as negative. memcached refuses that line, and
   * then runs the value as commands.
   */
  boolean canStore(Copy copy) {
    return copy.item().getFlag() >= 0 || protocol.getProtocol() == Protocol.Binary;
  }

  /** Replaces a lease with the copy, or removes it if there is none, unless the key has changed. */
  Swap swap(CachedData lease, Optional<Copy> copy)
      throws MemcachedException, TimeoutException, InterruptedException {
    Copy next = copy.orElse(EXPIRED);
    Command cas =
        Mutation.store(CommandType.CAS, key, bytes, next.ttl(), next.item(), lease.getCas())
            .toRequest(protocol);
    write(cas);
    // Replies come in order, so this one shows that the other is in.
    CachedData held = read();
    return new Swap(Boolean.TRUE.equals(cas.getResult()), held);
  }

  private Session write(Command command) throws MemcachedException {
    if (session == null) {
      session = client.getConnector().send(command);
    } else if (session.isClosed()) {
      throw new MemcachedException("Session has been closed");
    } else {
      session.write(command);
    }
    return session;
  }
}
