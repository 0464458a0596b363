package io.keyjournal.cli.demo;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.keyjournal.api.GuardStatus;
import io.keyjournal.api.JobRequest;
import io.keyjournal.api.JobResult;
import io.keyjournal.api.Paged.Count;
import io.keyjournal.api.Paged.NamePage;
import io.keyjournal.api.PurgeRequest;
import io.keyjournal.api.PurgeResult;
import io.keyjournal.api.ReconcileRequest;
import io.keyjournal.api.ReconcileResult;
import io.keyjournal.api.RestoreRequest;
import io.keyjournal.api.RestoreResult;
import io.keyjournal.api.Route;
import io.keyjournal.api.SnapshotRequest;
import io.keyjournal.api.SnapshotResult;
import io.keyjournal.api.client.ApiClient;
import io.keyjournal.api.client.ApiRequest;
import io.keyjournal.cli.client.JobFollower;
import io.keyjournal.cli.command.ResultText;
import io.keyjournal.cli.terminal.Humanize;
import io.keyjournal.core.Glob;
import io.keyjournal.core.Key;
import io.keyjournal.core.operation.Progress;
import io.keyjournal.core.thread.Threads;
import io.keyjournal.wire.Item;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import net.rubyeye.xmemcached.exception.MemcachedException;

/** What happens in the demo. Each step checks its own result, and then says what it did. */
final class DemoSteps {
  private static final int SHOP_LOGINS = 1000;

  /** The rest are the forum's. */
  private static final int LOGINS = 1500;

  private static final String BAD_PAGES = "Shop.9*";
  private static final Duration PATIENCE = Duration.ofMinutes(2);

  private final DemoServers servers;
  private final Shop shop;
  private final int items;
  private final ApiClient api;
  private final Set<Key> overwritten = ConcurrentHashMap.newKeySet();
  private Set<Key> lost = Set.of();

  DemoSteps(DemoServers servers, Shop shop, int items) {
    this.servers = servers;
    this.shop = shop;
    this.items = items;
    api = new ApiClient(servers.service().url().toString(), ApiClient.Options.DEFAULT);
  }

  List<Supplier<String>> inOrder() {
    return List.of(
        this::write,
        this::list,
        this::snapshot,
        this::change,
        this::purge,
        this::logIn,
        this::logInThroughProxy,
        this::crash,
        this::stayLoggedIn,
        this::restore,
        this::compare);
  }

  private String write() {
    shop.forEach(IntStream.range(0, items), item -> store(item, 0));
    return "Wrote " + Humanize.count(items) + " sessions and pages through the library";
  }

  /** Sessions are strings and pages are bytes, to which Xmemcached gives different flags. */
  private void store(int item, int version)
      throws TimeoutException, InterruptedException, MemcachedException {
    byte[] value = ShopData.value(item, version);
    shop.set(
        ShopData.key(item),
        ShopData.ttl(item),
        ShopData.isSession(item) ? new String(value, UTF_8) : value);
  }

  private String list() {
    await(() -> api.call(new ApiRequest(Route.COUNT), Count.class).count() >= items);
    Set<Key> sessions = expectedMatches("session:*");
    DemoChecks.sameKeys("the index", sessions, listed("session:*", "live"));
    DemoChecks.sameKeys("the index", expectedMatches("Shop.*"), listed("Shop.*", "live"));
    return "Listed %s sessions and %s pages by prefix over HTTP"
        .formatted(Humanize.count(sessions.size()), Humanize.count(items - sessions.size()));
  }

  private String snapshot() {
    SnapshotResult taken = job(SnapshotRequest.FULL, SnapshotResult.class);
    DemoChecks.sameCount("items in the snapshot", items, taken.items());
    return "Took a snapshot of "
        + Humanize.count(taken.items(), "item")
        + " in "
        + Humanize.bytes(taken.bytes());
  }

  private String change() {
    int deleted = shop.forEach(everyTwentieth(0), item -> shop.delete(ShopData.key(item)));
    shop.forEach(
        everyTwentieth(10),
        item -> {
          store(item, 1);
          overwritten.add(Key.of(ShopData.key(item)));
        });
    return "Deleted "
        + Humanize.count(deleted)
        + " sessions and overwrote "
        + Humanize.count(overwritten.size());
  }

  private IntStream everyTwentieth(int first) {
    return IntStream.iterate(first, item -> item < items, item -> item + 20);
  }

  private String purge() {
    Set<Key> bad = expectedMatches(BAD_PAGES);
    PurgeResult purged = job(PurgeRequest.of(BAD_PAGES, null, 0, false), PurgeResult.class);
    DemoChecks.sameCount("pages purged", bad.size(), purged.deleted());
    shop.expected().keySet().removeAll(bad);
    return "Purged the " + Humanize.count(bad.size()) + " pages that match " + BAD_PAGES;
  }

  private String logIn() {
    return logIn(IntStream.range(0, SHOP_LOGINS), "under guard");
  }

  private String logIn(IntStream range, String how) {
    int[] users = range.toArray();
    shop.forEach(IntStream.of(users), user -> shop.set(login(user), 86_400, "user " + user));
    int out =
        shop.forEach(
            IntStream.of(users).filter(DemoSteps::logsOut), user -> shop.delete(login(user)));
    int guarded = expectedMatches(DemoServers.GUARDED).size();
    await(
        () -> {
          GuardStatus.Keys keys = api.call(new ApiRequest(Route.GUARD), GuardStatus.class).keys();
          return keys != null && keys.pending() == 0 && keys.inVault() == guarded;
        });
    return "Logged %s users in %s, and %d out again"
        .formatted(Humanize.count(users.length), how, out);
  }

  private String logInThroughProxy() {
    String outcome =
        logIn(IntStream.range(SHOP_LOGINS, LOGINS), "by a plain client, through the proxy");
    int stayed = expectedMatches(Shop.FORUM_LOGINS + "*").size();
    ApiRequest journaled = new ApiRequest(Route.COUNT).with("source", DemoServers.PROXIED_APP);
    await(() -> api.call(journaled, Count.class).count() == stayed);
    DemoChecks.sameCount(
        "keys journaled by the proxy", stayed, api.call(journaled, Count.class).count());
    return outcome;
  }

  private static String login(int user) {
    return (user < SHOP_LOGINS ? "login:" : Shop.FORUM_LOGINS) + user;
  }

  private static boolean logsOut(int user) {
    return user % 10 == 0;
  }

  private String crash() {
    lost = DemoChecks.contents(servers.first().server()).keySet();
    servers.first().restart();
    job(ReconcileRequest.ALL, ReconcileResult.class);
    DemoChecks.sameKeys("the list of lost keys", lost, listed("*", "lost"));
    return "Killed and restarted a server: the index names exactly its "
        + Humanize.count(lost.size())
        + " lost keys";
  }

  private String stayLoggedIn() {
    await(shop::seesEveryServer);
    shop.forEach(
        IntStream.range(0, LOGINS),
        user -> {
          if (!Objects.equals(shop.get(login(user)), logsOut(user) ? null : "user " + user)) {
            throw DemoChecks.difference(login(user) + " does not read as it was left");
          }
        });
    long repaired = expectedMatches(DemoServers.GUARDED).stream().filter(lost::contains).count();
    return "Read every login back, "
        + Humanize.count(repaired)
        + " of them from the vault; no logout was undone";
  }

  private String restore() {
    // What overwrote these died with the server, and the older value must not stand in for it.
    overwritten.stream().filter(lost::contains).forEach(shop.expected()::remove);
    RestoreResult restored = job(RestoreRequest.builder().build(), RestoreResult.class);
    return "Restored %s, and left out %s that were deleted, overwritten or purged"
        .formatted(
            Humanize.count(restored.restored(), "item"), Humanize.count(restored.superseded()));
  }

  private String compare() {
    List<Item> held =
        servers.pool().stream()
            .flatMap(server -> DemoChecks.contents(server).values().stream())
            .toList();
    long moved = DemoChecks.sameItems(shop.expected(), held);
    return "Compared %s: every byte and flag is right, and no deadline is off by more than %.1f s"
        .formatted(Humanize.count(held.size(), "item"), moved / 1000.0);
  }

  private Set<Key> expectedMatches(String glob) {
    return shop.expected().keySet().stream()
        .filter(Glob.parse(glob)::matches)
        .collect(Collectors.toSet());
  }

  private List<Key> listed(String glob, String state) {
    List<Key> keys = new ArrayList<>();
    api.pages(
        new ApiRequest(Route.NAMES).with("match", glob).with("state", state),
        NamePage.class,
        null,
        Long.MAX_VALUE,
        page -> page.forEach(entry -> keys.add(entry.toKey())));
    return keys;
  }

  private <T extends JobResult> T job(JobRequest request, Class<T> type) {
    T result = new JobFollower(api, Progress.NONE).run(request, type);
    if (result.partial()) {
      throw DemoChecks.difference(String.join("; ", ResultText.lines(result)));
    }
    return result;
  }

  /** Gives the pipeline time to catch up. If it does not, the check that follows says how. */
  private static void await(BooleanSupplier caughtUp) {
    Instant giveUp = Instant.now().plus(PATIENCE);
    while (!caughtUp.getAsBoolean() && Instant.now().isBefore(giveUp)) {
      Threads.sleep(50);
    }
  }
}
