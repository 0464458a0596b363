package io.keyjournal.faults;

import io.keyjournal.faults.model.Note.Fault;
import io.keyjournal.faults.model.Notebook;
import io.keyjournal.faults.site.Crew;
import io.keyjournal.faults.site.Site;
import io.keyjournal.faults.site.Wait;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;

/** Deals a site its faults, up to two at a time, and notes them. */
final class Storm {
  private final Site site;
  private final Notebook notes;
  private final Semaphore room = new Semaphore(2);

  Storm(Site site, Notebook notes) {
    this.site = site;
    this.notes = notes;
  }

  /** Returns once every fault is mended. */
  void deal(List<Plan.Blow> blows) {
    Map<String, CompletableFuture<Void>> latest = new HashMap<>();
    try {
      for (Plan.Blow blow : blows) {
        Optional.ofNullable(latest.get(blow.target())).ifPresent(CompletableFuture::join);
        room.acquireUninterruptibly();
        Wait.millis(blow.calm());
        latest.put(
            blow.target(),
            CompletableFuture.runAsync(() -> strike(blow), Crew::inThread)
                .whenComplete((mended, failure) -> room.release()));
      }
    } finally {
      CompletableFuture.allOf(latest.values().toArray(CompletableFuture<?>[]::new)).join();
    }
  }

  private void strike(Plan.Blow blow) {
    long start = System.currentTimeMillis();
    try {
      site.victim(blow.target()).suffer(blow.harm(), () -> Wait.millis(blow.outage()));
    } finally {
      notes.add(new Fault(blow.harm(), blow.target(), start, System.currentTimeMillis()));
    }
  }
}
