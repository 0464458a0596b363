package io.keyjournal.cli.sites;

import static org.awaitility.Awaitility.await;

import io.keyjournal.core.thread.Threads;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;

/**
 * Users who visit in turn without end, on one thread for each site. Now and then one logs out and a
 * new one logs in, so the number of sessions stays the same. Those who have left keep visiting.
 */
final class Crowd implements AutoCloseable {
  private static final int TURNS_PER_LOGOUT = 23;
  private static final long PAUSE_MILLIS = 10;

  final AtomicLong pages = new AtomicLong();
  final AtomicLong errors = new AtomicLong();
  final AtomicLong logouts = new AtomicLong();

  private final Queue<Visitor> everyone = new ConcurrentLinkedQueue<>();
  private final AtomicInteger names = new AtomicInteger();
  private final AtomicInteger proxyKills = new AtomicInteger();
  private final List<CompletableFuture<Void>> walks = new ArrayList<>();
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private volatile boolean stopping;

  /** Returns once all have logged in. */
  Crowd(List<WebSite> sites, int users) {
    for (WebSite site : sites) {
      walks.add(CompletableFuture.runAsync(() -> walk(site, users / sites.size()), threads));
    }
    awaitThat(() -> everyone.size() >= users);
  }

  private Visitor logIn(WebSite site) {
    Visitor user = new Visitor(site, "user" + names.incrementAndGet()).insistOn(Visitor::tryLogIn);
    everyone.add(user);
    return user;
  }

  private void walk(WebSite site, int users) {
    List<Visitor> own =
        new ArrayList<>(IntStream.range(0, users).mapToObj(n -> logIn(site)).toList());
    int arrivalsDue = 0;
    for (int turn = 0; !stopping; turn++) {
      Visitor user = own.get(turn % own.size());
      boolean served;
      if (user.isLeaving() || (user.isLoggedIn() && turn % TURNS_PER_LOGOUT == 0)) {
        arrivalsDue += user.isLoggedIn() ? 1 : 0;
        served = logOut(user);
      } else {
        served = turn % 3 == 0 ? user.tryLook() : user.tryVisit();
      }
      (served ? pages : errors).incrementAndGet();
      if (served && arrivalsDue > 0) {
        Visitor arrival = new Visitor(site, "user" + names.incrementAndGet());
        if (arrival.tryLogIn()) {
          everyone.add(arrival);
          own.add(arrival);
          arrivalsDue--;
        }
      }
      Threads.sleep(served ? PAUSE_MILLIS : 5 * PAUSE_MILLIS);
    }
  }

  private boolean logOut(Visitor user) {
    int killsBefore = proxyKills.get();
    boolean done = user.tryLogOut();
    if (killsBefore % 2 == 1 || killsBefore != proxyKills.get()) {
      user.doubtLogout();
    } else if (done) {
      logouts.incrementAndGet();
    }
    return done;
  }

  /**
   * PHP confirms a logout even if its delete reached nobody. So one that is under way at the moment
   * of the proxy's death does not count, and its user logs out again.
   */
  void whileProxyDies(Runnable kill) {
    proxyKills.incrementAndGet();
    kill.run();
    proxyKills.incrementAndGet();
  }

  /** Waits until so many more pages have been served. */
  void awaitPages(int count) {
    long goal = pages.get() + count;
    awaitThat(() -> pages.get() >= goal);
  }

  /** Waits until so many more pages have been served or have failed. */
  void awaitTries(int count) {
    long goal = pages.get() + errors.get() + count;
    awaitThat(() -> pages.get() + errors.get() >= goal);
  }

  /** Fails at once if a user has seen something wrong. */
  private void awaitThat(BooleanSupplier condition) {
    await()
        .atMost(Visitor.PATIENCE)
        .until(
            () -> condition.getAsBoolean() || walks.stream().anyMatch(CompletableFuture::isDone));
    walks.stream().filter(CompletableFuture::isDone).forEach(CompletableFuture::join);
  }

  /** Ends the visits, and returns all who have ever logged in. */
  List<Visitor> stop() {
    stopping = true;
    walks.forEach(CompletableFuture::join);
    return List.copyOf(everyone);
  }

  @Override
  public void close() {
    stopping = true;
    threads.shutdownNow();
  }
}
