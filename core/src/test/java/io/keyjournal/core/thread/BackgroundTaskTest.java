package io.keyjournal.core.thread;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class BackgroundTaskTest {
  private final AtomicInteger steps = new AtomicInteger();

  @Test
  void anErrorIsCountedAndTheStepIsTriedAgain() {
    long failures = BackgroundTask.failures();
    BackgroundTask.Step failsOnce =
        () -> {
          if (steps.incrementAndGet() == 1) {
            throw new OutOfMemoryError("on purpose");
          }
        };
    try (BackgroundTask task = BackgroundTask.start("test", Duration.ofDays(1), failsOnce)) {
      await().until(() -> steps.get() == 2);
      task.wake();
      await().until(() -> steps.get() == 3);
    }
    assertThat(BackgroundTask.failures()).isEqualTo(failures + 1);
  }

  @Test
  void stoppingInterruptsTheStepAndCleansUpWithoutTheInterrupt() {
    AtomicBoolean cleanedUp = new AtomicBoolean();
    BackgroundTask task =
        BackgroundTask.start(
            "test",
            Duration.ZERO,
            () -> {
              steps.incrementAndGet();
              new CountDownLatch(1).await();
            },
            () -> cleanedUp.set(!Thread.currentThread().isInterrupted()));
    await().until(() -> steps.get() == 1);

    task.stop();

    await().untilTrue(cleanedUp);
    assertThat(steps).hasValue(1);
  }
}
