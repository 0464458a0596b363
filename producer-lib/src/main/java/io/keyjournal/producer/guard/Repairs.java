package io.keyjournal.producer.guard;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.keyjournal.core.Lease;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import net.rubyeye.xmemcached.CommandFactory;
import net.rubyeye.xmemcached.MemcachedClient;
import net.rubyeye.xmemcached.exception.MemcachedException;
import net.rubyeye.xmemcached.transcoders.CachedData;
import org.jspecify.annotations.Nullable;

/**
 * Puts a guarded value back into memcached when a client misses it.
 *
 * <p>A lease is in place before the vault is asked, and the value replaces it by CAS. A write that
 * the vault's answer does not reflect was announced after the question, so it reaches memcached
 * after the lease: it either spoils the CAS or overwrites the repair. That holds for anyone who has
 * seen the lease, so readers share one instead of waiting for each other.
 */
public final class Repairs {
  private static final int MAX_TRIES = 3;

  private final Guard guard;
  private final MemcachedClient client;
  private final CommandFactory protocol;

  public Repairs(Guard guard, MemcachedClient client, CommandFactory protocol) {
    this.guard = guard;
    this.client = client;
    this.protocol = protocol;
  }

  /** Whether a read found an app's value, rather than nothing or a lease. */
  public static boolean isValue(@Nullable CachedData item) {
    return item != null && !Lease.is(item.getFlag(), item.getData(), 0, item.getData().length);
  }

  /** What memcached holds now, which may be a lease. */
  @Nullable CachedData peek(String key, long timeoutMillis)
      throws MemcachedException, TimeoutException, InterruptedException {
    return new Slot(client, protocol, key, timeoutMillis).read();
  }

  /** The key's value, from memcached or else from the vault. */
  @Nullable CachedData read(String key, long timeoutMillis)
      throws MemcachedException, TimeoutException, InterruptedException {
    CachedData held = peek(key, timeoutMillis);
    return isValue(held) ? held : repair(key, timeoutMillis);
  }

  /** The value of a key that was just missed; null if the vault has none, or in doubt. */
  public @Nullable CachedData repair(String key, long timeoutMillis)
      throws MemcachedException, TimeoutException, InterruptedException {
    if (!isGuarded(key) || !guard.mayAsk()) {
      return null;
    }
    Slot slot = new Slot(client, protocol, key, timeoutMillis);
    for (int tries = 1; ; tries++) {
      CachedData lease = slot.lease();
      if (isValue(lease)) {
        return lease;
      }
      Optional<Copy> copy = guard.find(slot.key());
      Optional<Copy> storable = copy.filter(slot::canStore);
      Slot.Swap swap = lease == null ? Slot.Swap.NONE : slot.swap(lease, storable);
      if (swap.stored() && storable.isPresent()) {
        guard.journalRepair(slot.key(), storable.get(), slot.server());
      }
      if (isValue(swap.held())) {
        return swap.held();
      }
      // The copy was current during this call, so it is a right answer even if it cannot be kept.
      if (copy.isEmpty() || swap.stored() || tries == MAX_TRIES) {
        return copy.map(Copy::item).orElse(null);
      }
    }
  }

  private boolean isGuarded(String key) {
    return guard.covers(key.getBytes(UTF_8));
  }

  /** Completes the results of a multi-get. A repair not begun within the timeout is a miss. */
  public Map<String, CachedData> repairMisses(
      Collection<String> keys, Map<String, CachedData> results, long timeoutMillis)
      throws MemcachedException, TimeoutException, InterruptedException {
    long deadline = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(timeoutMillis);
    List<String> missed =
        keys.stream()
            .filter(key -> !isValue(results.get(key)) && isGuarded(key))
            .distinct()
            .toList();
    List<Callable<Optional<CachedData>>> repairs = new ArrayList<>();
    for (String key : missed) {
      results.remove(key);
      repairs.add(
          () -> {
            if (System.nanoTime() - deadline > 0) {
              guard.countDoubt();
              return Optional.empty();
            }
            return Optional.ofNullable(repair(key, timeoutMillis));
          });
    }
    List<Future<Optional<CachedData>>> repaired = guard.helpers().invokeAll(repairs);
    for (int i = 0; i < missed.size(); i++) {
      String key = missed.get(i);
      outcome(repaired.get(i)).ifPresent(item -> results.put(key, item));
    }
    return results;
  }

  private static Optional<CachedData> outcome(Future<Optional<CachedData>> repair)
      throws MemcachedException, TimeoutException, InterruptedException {
    try {
      return repair.get();
    } catch (ExecutionException e) {
      if (e.getCause() instanceof TimeoutException timeout) {
        throw timeout;
      }
      if (e.getCause() instanceof InterruptedException interrupt) {
        throw interrupt;
      }
      throw e.getCause() instanceof MemcachedException known
          ? known
          : new MemcachedException(e.getCause());
    }
  }
}
