package io.keyjournal.faults.audit;

import io.keyjournal.api.KeyEntry;
import io.keyjournal.faults.deployment.CacheServer;
import io.keyjournal.faults.deployment.Deployment;
import io.keyjournal.faults.deployment.Wait;
import io.keyjournal.faults.load.IdleKeys;
import io.keyjournal.faults.load.PlainClient;
import io.keyjournal.faults.load.PoolApi;
import io.keyjournal.faults.model.HistoryEntry.Read;
import io.keyjournal.faults.model.HistoryEntry.Source;
import io.keyjournal.faults.model.HistoryLog;
import io.keyjournal.faults.model.KeyFamily;
import io.keyjournal.faults.model.Promise;
import io.keyjournal.faults.model.Promise.Violation;
import io.keyjournal.faults.model.Span;
import io.keyjournal.faults.model.Version;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Compares the index and the standby with the servers, which nobody writes to any more. */
public final class ConvergenceCheck {
  private final Deployment deployment;
  private final PoolApi service;

  public ConvergenceCheck(Deployment deployment, PoolApi service) {
    this.deployment = deployment;
    this.service = service;
  }

  /** Waits for both to catch up, then notes what every copy holds, for the model to judge. */
  public List<Violation> check(HistoryLog notes) {
    List<String> differences =
        Wait.forNone(() -> Stream.concat(indexDifferences(), standbyDifferences()).toList());
    read(deployment.standby(), Source.STANDBY, Deployment.MIRRORED).forEach(notes::add);
    for (String server : KeyFamily.SERVERS) {
      read(deployment.cache(server), Source.SERVER, server).forEach(notes::add);
      KeyFamily.guardedKeysOn(server).forEach(key -> service.guarded(key).ifPresent(notes::add));
    }
    return differences.stream().map(Promise.THINGS_SETTLE::brokenBy).toList();
  }

  private static List<Read> read(CacheServer cache, Source source, String server) {
    return read(cache, source, KeyFamily.keysOn(server));
  }

  private static List<Read> read(CacheServer cache, Source source, List<String> keys) {
    try (PlainClient client = new PlainClient(cache)) {
      return keys.stream().map(key -> client.read(source, key)).toList();
    }
  }

  private Stream<String> indexDifferences() {
    List<KeyEntry> entries = service.keys("*", 300);
    List<KeyEntry> strays = new ArrayList<>(entries);
    strays.removeIf(entry -> IdleKeys.has(entry.toKey().toString()));
    List<String> differences = new ArrayList<>();
    for (String server : KeyFamily.SERVERS) {
      CacheServer cache = deployment.cache(server);
      Map<String, KeyEntry> listed = new HashMap<>();
      entries.stream()
          .filter(entry -> entry.server().equals(cache.name()))
          .forEach(entry -> listed.put(entry.toKey().toString(), entry));
      for (Read held : read(cache, Source.SERVER, KeyFamily.keysSeenOn(server))) {
        KeyEntry entry = listed.get(held.key());
        strays.remove(entry);
        if (!describes(entry, held)) {
          differences.add("the index has %s for %s on %s".formatted(entry, held, server));
        }
      }
    }
    strays.forEach(entry -> differences.add("the index has a stray " + entry));
    return differences.stream();
  }

  private static boolean describes(@Nullable KeyEntry entry, Read held) {
    Version version = held.version();
    if (entry == null || version == null) {
      return entry == null && version == null;
    }
    return Objects.equals(entry.size(), version.bytes(held.key()).length)
        && expires(held, Span.of(entry.expiresAt()));
  }

  /** The standby also keeps what its source has lost, which the model then judges. */
  private Stream<String> standbyDifferences() {
    List<Read> originals =
        read(deployment.cache(Deployment.MIRRORED), Source.SERVER, Deployment.MIRRORED);
    List<Read> copies = read(deployment.standby(), Source.STANDBY, Deployment.MIRRORED);
    return IntStream.range(0, originals.size())
        .filter(at -> !isCopied(originals.get(at), copies.get(at)))
        .mapToObj(at -> "the standby has " + copies.get(at) + " for " + originals.get(at));
  }

  private static boolean isCopied(Read original, Read copy) {
    Span expiry = original.expiry();
    return expiry == null
        || (Objects.equals(original.version(), copy.version()) && expires(copy, expiry));
  }

  private static boolean expires(Read item, Span deadline) {
    Span expiry = item.expiry();
    return expiry != null && expiry.isCloseTo(deadline);
  }
}
