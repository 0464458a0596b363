package io.keyjournal.faults;

import io.keyjournal.core.thread.Threads;
import io.keyjournal.faults.FaultPlan.PlannedFault;
import io.keyjournal.faults.deployment.Deployment;
import io.keyjournal.faults.deployment.LoopDisk;
import io.keyjournal.faults.model.HistoryEntry.Fault;
import io.keyjournal.faults.model.HistoryEntry.FaultKind;
import io.keyjournal.faults.model.HistoryLog;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;

/** Injects the planned faults, several at a time, and notes them. */
final class FaultInjector {
  private static final int AT_ONCE = 3;
  private static final int LATEST_START_MILLIS = 4000;

  private final Deployment deployment;
  private final Optional<LoopDisk> disk;
  private final HistoryLog notes;
  private final Random bootOrder;
  private final Semaphore slots = new Semaphore(AT_ONCE);
  private final List<Fault> noted = new CopyOnWriteArrayList<>();

  FaultInjector(Deployment deployment, Optional<LoopDisk> disk, HistoryLog notes, long seed) {
    this.deployment = deployment;
    this.disk = disk;
    this.notes = notes;
    bootOrder = new Random(seed);
  }

  /** Tells of each fault as it begins, and returns once every one is mended. */
  void injectAll(List<PlannedFault> faults, Consumer<PlannedFault> begun) {
    Map<String, CompletableFuture<?>> latest = new HashMap<>();
    try {
      for (PlannedFault fault : faults) {
        Threads.sleep(fault.delay());
        if (fault.target().equals(FaultPlan.HOST)) {
          latest.values().forEach(CompletableFuture::join);
          begun.accept(fault);
          reboot(fault.kind() == FaultKind.POWER_CUT);
        } else {
          Optional.ofNullable(latest.get(fault.target())).ifPresent(CompletableFuture::join);
          slots.acquireUninterruptibly();
          begun.accept(fault);
          latest.put(
              fault.target(),
              start(fault.kind(), fault.target(), () -> Threads.sleep(fault.outage()))
                  .whenComplete((mended, failure) -> slots.release()));
        }
      }
    } finally {
      CompletableFuture.allOf(latest.values().toArray(CompletableFuture<?>[]::new)).join();
    }
  }

  /** Kills every part, and once all are dead starts each after a delay of its own. */
  private void reboot(boolean cutPower) {
    CompletableFuture<Void> powered = new CompletableFuture<>();
    List<CompletableFuture<?>> dead = new ArrayList<>();
    List<CompletableFuture<?>> back = new ArrayList<>();
    for (String part : deployment.parts()) {
      int delay = bootOrder.nextInt(LATEST_START_MILLIS);
      CompletableFuture<Void> killed = new CompletableFuture<>();
      Runnable outage =
          () -> {
            killed.complete(null);
            powered.join();
            Threads.sleep(delay);
          };
      CompletableFuture<Void> mended = start(FaultKind.KILL, part, outage);
      dead.add(CompletableFuture.anyOf(killed, mended));
      back.add(mended);
    }
    try {
      dead.forEach(CompletableFuture::join);
      if (cutPower) {
        disk.orElseThrow().cutPower();
      }
    } finally {
      powered.complete(null);
    }
    back.forEach(CompletableFuture::join);
    // Faults on a service that is still starting would only keep it from ever doing any work.
    deployment.awaitReady();
  }

  private CompletableFuture<Void> start(FaultKind kind, String target, Runnable outage) {
    return CompletableFuture.runAsync(
        () -> inject(kind, target, outage), work -> Threads.start("fault", work));
  }

  private void inject(FaultKind kind, String target, Runnable outage) {
    long start = System.currentTimeMillis();
    FaultKind done = kind;
    try {
      done = deployment.target(target).inject(kind, outage);
    } finally {
      Fault fault = new Fault(done, target, start, System.currentTimeMillis());
      notes.add(fault);
      noted.add(fault);
    }
  }

  /** The faults that have ended. */
  List<Fault> faults() {
    return noted;
  }
}
