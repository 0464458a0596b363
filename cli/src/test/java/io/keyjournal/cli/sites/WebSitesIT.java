package io.keyjournal.cli.sites;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.partitioningBy;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.keyjournal.api.Paged.NamePage;
import io.keyjournal.api.Route;
import io.keyjournal.api.client.ApiRequest;
import io.keyjournal.core.thread.Parallel;
import io.keyjournal.embedded.LocalMemcached;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Real web sites, set up as the manual says, in front of one deployment of the distribution. */
class WebSitesIT {
  @TempDir static Path scratch;
  private static ProxiedPool pool;
  private static final List<WebSite> SITES = new CopyOnWriteArrayList<>();

  /** A user who stays, and one who has logged out. */
  private record Pair(WebSite site, Visitor stays, Visitor left) {
    static Pair at(WebSite site) {
      return new Pair(site, logIn(site), logIn(site).insistOn(Visitor::tryLogOut));
    }

    void check() {
      stays.insistOn(Visitor::tryLook).insistOn(Visitor::tryVisit);
      left.insistOn(Visitor::tryLook);
    }
  }

  @BeforeAll
  static void start() {
    List<String> globs = new ArrayList<>(List.of(XmemcachedSite.GUARDED));
    Stream.of(ManualPage.PHP, ManualPage.DJANGO, ManualPage.RAILS)
        .forEach(page -> globs.addAll(page.guardedGlobs()));
    pool = new ProxiedPool(scratch, globs);
    pool.start();
    Sites sites = new Sites(scratch, pool.addresses.get(0));
    List<Supplier<WebSite>> all = new ArrayList<>(sites.all());
    all.add(() -> sites.phpMemcacheWithCopies(pool.addresses));
    Parallel.forEach(all, site -> SITES.add(site.get()));
  }

  @BeforeEach
  void startWhatAFailedTestLeftDown() {
    pool.start();
  }

  @AfterAll
  static void stop() {
    SITES.forEach(WebSite::close);
    pool.close();
  }

  private static Visitor logIn(WebSite site) {
    return new Visitor(site, "ann").insistOn(Visitor::tryLogIn).insistOn(Visitor::tryVisit);
  }

  private static void emptyTheServers() {
    pool.servers.forEach(LocalMemcached::restart);
  }

  /**
   * Tries a page at each site, and then starts the part again. Returns the results but those of
   * Rails, whose client may try again until the part is back.
   */
  private static List<Boolean> duringOutage(
      List<Pair> pairs, Predicate<Pair> page, ProxiedPool.Part part) {
    Map<Boolean, List<Pair>> byRails =
        pairs.stream().collect(partitioningBy(pair -> pair.site.name().startsWith("rails")));
    CompletableFuture<List<Boolean>> rails =
        CompletableFuture.supplyAsync(
            () -> Parallel.map(requireNonNull(byRails.get(true)), page::test));
    List<Boolean> served = Parallel.map(requireNonNull(byRails.get(false)), page::test);
    part.start();
    rails.join();
    return served;
  }

  @Test
  void everyClientsCommandsWorkAndAreJournaled() {
    // A site that has served a session has its connection.
    Parallel.forEach(SITES, WebSitesIT::logIn);
    for (WebSite site : SITES) {
      assertThat(site.get("cache?name=cache." + site, "").body()).as(site.log()).isEqualTo("right");
    }
    ApiRequest journaled =
        new ApiRequest(Route.NAMES).with("match", "*cache.*:????").with("source", "127.0.0.1");
    await()
        .atMost(Visitor.PATIENCE)
        .untilAsserted(
            () ->
                assertThat(pool.api.call(journaled, NamePage.class).keys())
                    .map(entry -> entry.toKey().toString().replaceAll(".*cache\\.", ""))
                    .containsExactlyInAnyOrderElementsOf(
                        SITES.stream().map(site -> site + ":kept").toList()));
  }

  @Test
  void everyClientsSessionsOutliveEvictionAndARestartAndLogoutsStay() {
    List<Pair> pairs = Parallel.map(SITES, Pair::at);
    for (Consumer<LocalMemcached> loss :
        List.<Consumer<LocalMemcached>>of(ProxiedPool::flood, LocalMemcached::restart)) {
      pool.servers.forEach(loss);
      long before = pool.repairs();
      Parallel.forEach(pairs, Pair::check);
      assertThat(pool.repairs() - before).isGreaterThanOrEqualTo(SITES.size());
    }
  }

  @Test
  void noClientLosesASessionThatItMissesWhileTheVaultIsAway() {
    List<Pair> pairs = Parallel.map(SITES, Pair::at);
    pool.service.kill();
    emptyTheServers();
    assertThat(duringOutage(pairs, pair -> pair.stays.tryVisit(), pool.service))
        .containsOnly(false);
    // This spares the wait for the locks that PHP's memcache extension has left behind.
    emptyTheServers();
    Parallel.forEach(pairs, Pair::check);
  }

  @Test
  void sitesThatFollowTheManualShowAnErrorWhileTheProxyIsAway() {
    List<Pair> pairs =
        Parallel.map(SITES.stream().filter(site -> !site.hidesOutages()).toList(), Pair::at);
    pool.proxy.kill();
    for (int tries = 0; tries < 4; tries++) {
      Parallel.forEach(pairs, pair -> assertThat(pair.stays.tryVisit()).as("%s", pair).isFalse());
    }
    pool.proxy.start();
    Parallel.forEach(pairs, Pair::check);
  }

  @Test
  void whileKafkaIsAwayNoClientLosesASessionOrAConfirmedLogout() {
    List<Pair> pairs = Parallel.map(SITES, site -> new Pair(site, logIn(site), logIn(site)));
    pool.broker.kill();
    Predicate<Pair> visitAndLogOut =
        pair -> {
          pair.stays.tryVisit();
          return pair.left.tryLogOut();
        };
    assertThat(duringOutage(pairs, visitAndLogOut, pool.broker))
        .as("PHP's memcached extension ignores the error")
        .contains(true);
    Parallel.forEach(pairs, Pair::check);
    emptyTheServers();
    Parallel.forEach(pairs, Pair::check);
  }

  @Test
  void aThousandPhpSessionsComeThroughEvictionARollingRestartAndAKillOfEachPart() {
    // Half of the sites spread the keys themselves, and half leave that to the proxy.
    List<WebSite> sites =
        IntStream.range(0, 8)
            .mapToObj(i -> i % 2 == 0 ? String.join(",", pool.addresses) : pool.poolAddress)
            .map(address -> new Sites(scratch, address).phpMemcached())
            .toList();
    try (Crowd crowd = new Crowd(sites, 1000)) {
      long repairs = pool.repairs();
      pool.servers.forEach(ProxiedPool::flood);
      crowd.awaitPages(1000);
      assertThat(pool.repairs() - repairs).isGreaterThan(500);

      for (LocalMemcached server : pool.servers) {
        server.stop();
        server.restart();
        crowd.awaitPages(100);
      }
      pool.proxy.stop();
      pool.proxy.start();
      crowd.awaitPages(100);

      crowd.whileProxyDies(pool.proxy::kill);
      pool.proxy.start();
      crowd.awaitPages(200);
      for (ProxiedPool.Part part : List.of(pool.broker, pool.service)) {
        part.kill();
        // Otherwise most visits would be hits, which need neither.
        pool.servers.get(0).restart();
        crowd.awaitTries(50);
        part.start();
        crowd.awaitPages(400);
      }
      for (LocalMemcached server : pool.servers) {
        server.kill();
        crowd.awaitTries(1);
        server.restart();
        crowd.awaitPages(100);
      }

      List<Visitor> everyone = crowd.stop();
      emptyTheServers();
      Parallel.forEach(everyone, user -> user.insistOn(Visitor::tryLook));
      assertThat(everyone).filteredOn(Visitor::isLoggedIn).hasSizeGreaterThan(950);
      assertThat(crowd.logouts.get()).isGreaterThan(50);
    } finally {
      sites.forEach(WebSite::close);
    }
  }
}
