package io.keyjournal.faults;

import io.keyjournal.core.thread.Threads;
import io.keyjournal.faults.deployment.Deployment;
import io.keyjournal.faults.model.HistoryEntry.Fault;
import io.keyjournal.faults.model.HistoryLog;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;

/** Injects the planned faults, up to two at a time, and notes them. */
final class FaultInjector {
  private final Deployment deployment;
  private final HistoryLog notes;
  private final Semaphore slots = new Semaphore(2);

  FaultInjector(Deployment deployment, HistoryLog notes) {
    this.deployment = deployment;
    this.notes = notes;
  }

  /** Returns once every fault is mended. */
  void injectAll(List<FaultPlan.PlannedFault> faults) {
    Map<String, CompletableFuture<Void>> latest = new HashMap<>();
    try {
      for (FaultPlan.PlannedFault fault : faults) {
        Optional.ofNullable(latest.get(fault.target())).ifPresent(CompletableFuture::join);
        slots.acquireUninterruptibly();
        Threads.sleep(fault.delay());
        latest.put(
            fault.target(),
            CompletableFuture.runAsync(() -> inject(fault), work -> Threads.start("fault", work))
                .whenComplete((mended, failure) -> slots.release()));
      }
    } finally {
      CompletableFuture.allOf(latest.values().toArray(CompletableFuture<?>[]::new)).join();
    }
  }

  private void inject(FaultPlan.PlannedFault fault) {
    long start = System.currentTimeMillis();
    try {
      deployment.target(fault.target()).inject(fault.kind(), () -> Threads.sleep(fault.outage()));
    } finally {
      notes.add(new Fault(fault.kind(), fault.target(), start, System.currentTimeMillis()));
    }
  }
}
