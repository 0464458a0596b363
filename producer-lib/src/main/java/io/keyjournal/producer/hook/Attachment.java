package io.keyjournal.producer.hook;

import io.keyjournal.core.KeyFilter;
import io.keyjournal.journal.outbox.Outbox;
import io.keyjournal.producer.guard.Guard;
import io.keyjournal.producer.guard.GuardedWrites;
import io.keyjournal.producer.guard.Repairs;
import io.keyjournal.producer.guard.StaleCopies;
import io.keyjournal.producer.send.Dispatcher;
import io.keyjournal.producer.send.Flushes;
import io.keyjournal.producer.send.Mutation;
import io.keyjournal.producer.send.Roster;
import java.util.Collection;
import net.rubyeye.xmemcached.CommandFactory;
import net.rubyeye.xmemcached.MemcachedClient;
import net.rubyeye.xmemcached.MemcachedSessionLocator;
import net.rubyeye.xmemcached.command.Command;
import org.jspecify.annotations.Nullable;

/** One attached client: decides, for each call, whether it is guarded, journaled or left alone. */
public final class Attachment {

  /** What the clients of one journal share. */
  public record Shared(
      KeyFilter journaled, Outbox outbox, Flushes flushes, @Nullable Guard guard) {}

  private record Guarding(Guard guard, Repairs repairs, GuardedWrites writes) {}

  private final MemcachedClient client;
  private final CommandFactory protocol;
  private final KeyFilter journaled;
  private final Dispatcher dispatcher;
  private final @Nullable Guarding guarding;

  Attachment(
      MemcachedClient client,
      CommandFactory protocol,
      MemcachedSessionLocator locator,
      Shared shared) {
    this.client = client;
    this.protocol = protocol;
    journaled = shared.journaled;
    Roster roster = new Roster(client);
    dispatcher = new Dispatcher(client, protocol, shared.outbox, shared.flushes, roster);
    StaleCopies staleCopies = new StaleCopies(protocol, roster);
    Guard guard = shared.guard;
    if (guard == null) {
      guarding = null;
    } else {
      Repairs repairs = new Repairs(guard, client, protocol);
      GuardedWrites writes = new GuardedWrites(guard, repairs, dispatcher, locator, staleCopies);
      guarding = new Guarding(guard, repairs, writes);
    }
    client
        .getConnector()
        .setSessionLocator(
            new CallLocator(
                locator, sessions -> roster.update(sessions).forEach(staleCopies::removeFrom)));
    roster.update(client.getConnector().getSessionSet());
  }

  public MemcachedClient client() {
    return client;
  }

  public Dispatcher dispatcher() {
    return dispatcher;
  }

  Command mutate(Mutation mutation, boolean noreply) {
    Guarding guarded = guarding;
    if (guarded != null && guarded.guard.covers(mutation.keyBytes())) {
      if (!noreply) {
        return new Call(limit -> guarded.writes.send(mutation, limit).resultOrThrow());
      }
      return new Call(
          limit -> {
            guarded.writes.sendQuietly(mutation, limit, protocol.getProtocol());
            return nothing(mutation);
          });
    }
    if (!journaled.matches(mutation.keyBytes())) {
      return mutation.toRequest(protocol, noreply);
    }
    if (!noreply) {
      return new Call(limit -> dispatcher.send(mutation, limit).resultOrThrow());
    }
    return new Call(
        limit -> {
          dispatcher.sendUnawaited(mutation, limit);
          return nothing(mutation);
        });
  }

  /** A result that the client accepts, and that a noreply method then throws away. */
  private static Object nothing(Mutation mutation) {
    return mutation.isCounting() ? (Object) 0L : false;
  }

  Command read(Command get) {
    if (guarding != null && guarding.guard.mayCover(get.getKeyBytes())) {
      ReadHooks.repairMiss(get, guarding.repairs);
    }
    return get;
  }

  Command read(Command multiGet, Collection<String> keys) {
    if (guarding != null) {
      ReadHooks.repairMisses(multiGet, keys, guarding.repairs, client.getOpTimeout());
    }
    return multiGet;
  }
}
