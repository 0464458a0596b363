package io.keyjournal.producer.adapter;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.code.yanf4j.core.Session;
import io.keyjournal.core.Key;
import io.keyjournal.core.Lease;
import io.keyjournal.core.operation.KeyJournalException;
import io.keyjournal.recorder.CacheItem;
import io.keyjournal.recorder.KeyGuard;
import io.keyjournal.recorder.WriteOutcome;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicReference;
import net.rubyeye.xmemcached.command.Command;
import net.rubyeye.xmemcached.command.text.TextGetCommand;
import net.rubyeye.xmemcached.exception.MemcachedException;
import net.rubyeye.xmemcached.transcoders.CachedData;
import net.rubyeye.xmemcached.utils.Protocol;
import org.jspecify.annotations.Nullable;

/**
 * Hands one client's guarded calls to the guard, and waits for it on the app's thread. A read stays
 * Xmemcached's own, so a hit costs no more than without a guard: its misses are repaired just
 * before the client looks at the result.
 */
final class GuardedCalls {
  private static final ThreadLocal<@Nullable MultiGet> LAST_MULTI_GET = new ThreadLocal<>();

  private final AttachedClient attached;
  private final KeyGuard guard;

  GuardedCalls(AttachedClient attached, KeyGuard guard) {
    this.attached = attached;
    this.guard = guard;
  }

  boolean covers(byte[] key) {
    return guard.covers(key);
  }

  void removeStaleCopies(Session returned) {
    guard.removeStaleCopies(new ClientPool(attached, 0).connectionOn(returned));
  }

  @Nullable Object write(WriteCall call, boolean noreply, long timeoutMillis)
      throws MemcachedException, TimeoutException, InterruptedException {
    // Only on the binary protocol does a noreply call create a missing counter.
    boolean creates = noreply && attached.protocol.getProtocol() == Protocol.Binary;
    ClientPool pool = new ClientPool(attached, timeoutMillis);
    AtomicReference<@Nullable ObservedWrite> lastAttempt = new AtomicReference<>();
    WriteOutcome outcome;
    try {
      outcome =
          await(
              guard.write(
                  pool,
                  call.toMutation(creates, attached.source),
                  call.newValue(),
                  attempt -> pool.send(call, attempt, lastAttempt::set)));
    } finally {
      // An interrupt leaves the attempt under way, and a flush of the journal must cover it.
      Optional.ofNullable(lastAttempt.get()).ifPresent(ObservedWrite::reportUnanswered);
    }
    if (outcome == WriteOutcome.NOT_FOUND || outcome == WriteOutcome.EXISTS) {
      return call.refusal();
    }
    ObservedWrite last = Objects.requireNonNull(lastAttempt.get());
    Object result = noreply && last.isAnswered() ? null : last.resultOrThrow();
    return result instanceof CachedData item && !isValue(item) ? null : result;
  }

  Command repairingMiss(Command get) {
    if (guard.mayCover(get.getKeyBytes())) {
      awaitStaleCopiesRemoved();
      get.setLatch(
          new CountDownLatch(1) {
            @Override
            public boolean await(long timeout, TimeUnit unit) throws InterruptedException {
              if (!super.await(timeout, unit)) {
                return false;
              }
              if (get.getException() == null && !isValue((CachedData) get.getResult())) {
                byte[] key = get.getKeyBytes();
                get.setResult(DeferredCommand.run(ms -> repair(key, ms), unit.toMillis(timeout)));
              }
              return true;
            }
          });
    }
    return get;
  }

  private void awaitStaleCopiesRemoved() {
    CompletableFuture<?> removed = guard.staleCopiesRemoved();
    if (!removed.isDone()) {
      // A copy, since an interrupt cancels what it waits for.
      DeferredCommand.run(unlimited -> await(removed.copy()), 0);
    }
  }

  private @Nullable CachedData repair(byte[] key, long timeoutMillis)
      throws MemcachedException, TimeoutException, InterruptedException {
    if (!covers(key)) {
      return null;
    }
    return await(guard.repair(new ClientPool(attached, timeoutMillis), Key.wrap(key)))
        .map(ClientPool::toData)
        .orElse(null);
  }

  /** A multi-get makes a command for each server, on one thread and with one latch. */
  Command repairingMisses(Command part, Collection<String> keys, CountDownLatch latch) {
    if (!guard.staleCopiesRemoved().isDone()
        && keys.stream().anyMatch(key -> covers(key.getBytes(UTF_8)))) {
      awaitStaleCopiesRemoved();
    }
    MultiGet whole = LAST_MULTI_GET.get();
    if (whole == null || !whole.latch.equals(latch)) {
      whole = new MultiGet(latch);
      LAST_MULTI_GET.set(whole);
    }
    Map<String, CachedData> results = whole.addPart(keys);
    if (part instanceof TextGetCommand text) {
      text.setReturnValues(results);
    } else {
      part.setResult(results);
    }
    return part;
  }

  /** The client keeps a multi-get's latch to itself, but it walks the entries of each result. */
  private final class MultiGet {
    private record Part(Collection<String> keys, Map<String, CachedData> results) {}

    private record Miss(String key, Part part) {
      void fill(CacheItem item) {
        part.results.put(key, ClientPool.toData(item));
      }
    }

    private final CountDownLatch latch;
    private final List<Part> unrepaired = new ArrayList<>();

    MultiGet(CountDownLatch latch) {
      this.latch = latch;
    }

    Map<String, CachedData> addPart(Collection<String> keys) {
      Map<String, CachedData> results =
          new HashMap<>() {
            @Override
            public Set<Entry<String, CachedData>> entrySet() {
              DeferredCommand.run(MultiGet.this::repairAll, attached.client.getOpTimeout());
              return super.entrySet();
            }
          };
      unrepaired.add(new Part(keys, results));
      return results;
    }

    private @Nullable Object repairAll(long timeoutMillis)
        throws MemcachedException, TimeoutException, InterruptedException {
      LAST_MULTI_GET.remove();
      Map<Key, Miss> missed = new LinkedHashMap<>();
      for (Part part : unrepaired) {
        for (String key : part.keys) {
          if (!isValue(part.results.get(key)) && covers(key.getBytes(UTF_8))) {
            part.results.remove(key);
            missed.put(Key.of(key), new Miss(key, part));
          }
        }
      }
      unrepaired.clear();
      if (!missed.isEmpty()) {
        await(guard.repairAll(new ClientPool(attached, timeoutMillis), missed.keySet()))
            .forEach((key, item) -> Objects.requireNonNull(missed.get(key)).fill(item));
      }
      return null;
    }
  }

  /** Whether a read found an app's value, rather than nothing or a lease. */
  private static boolean isValue(@Nullable CachedData item) {
    return item != null && !Lease.is(item.getFlag(), item.getData(), 0, item.getData().length);
  }

  /** Each of the guard's steps has a timeout of its own. */
  private static <T> T await(CompletableFuture<T> work)
      throws MemcachedException, TimeoutException, InterruptedException {
    try {
      return work.get();
    } catch (InterruptedException e) {
      work.cancel(false);
      throw e;
    } catch (ExecutionException e) {
      Throwable cause = Objects.requireNonNullElse(e.getCause(), e);
      // Thrown anew where the app would see the stack of another thread.
      if (cause instanceof TimeoutException) {
        throw new TimeoutException(cause.getMessage());
      }
      if (cause instanceof KeyJournalException) {
        throw new MemcachedException(cause.getMessage(), cause);
      }
      throw DeferredCommand.asMemcachedException(cause);
    }
  }
}
