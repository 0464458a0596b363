package io.keyjournal.core.thread;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.keyjournal.core.operation.CancelledException;
import io.keyjournal.core.operation.Progress;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ParallelTest {
  private final RuntimeException failure = new IllegalStateException("first");
  private final CompletableFuture<Boolean> began = new CompletableFuture<>();
  private final AtomicBoolean ended = new AtomicBoolean();

  @Test
  void resultsKeepTheOrderOfTheInputs() {
    List<Integer> inputs = IntStream.range(0, 200).boxed().toList();

    assertThat(Parallel.map(inputs, n -> n)).isEqualTo(inputs);
  }

  @Test
  void aFailureInterruptsTheOthersAndWaitsForThem() {
    List<Runnable> tasks = List.of(() -> runToItsEnd(() -> Threads.sleep(600_000)), this::fail);

    assertThatThrownBy(() -> Parallel.forEach(tasks, Runnable::run)).isSameAs(failure);
    assertThat(ended).isTrue();
  }

  @Test
  void aFailureCancelsBulkWorkWithoutAnInterrupt() {
    AtomicBoolean stoppedInOrder = new AtomicBoolean();

    assertThatThrownBy(
            () ->
                Parallel.forEach(
                    List.of(true, false),
                    Progress.NONE,
                    (fails, progress) -> {
                      if (fails) {
                        fail();
                      }
                      began.complete(true);
                      while (!progress.isCancelled()) {
                        Threads.sleep(1);
                      }
                      Threads.sleep(50);
                      stoppedInOrder.set(true);
                    }))
        .isSameAs(failure);
    assertThat(stoppedInOrder).isTrue();
  }

  @Test
  void anInterruptOfTheCallerCancels() {
    Thread caller = Thread.currentThread();
    Runnable interrupting =
        () -> {
          caller.interrupt();
          Threads.sleep(600_000);
        };

    assertThatThrownBy(() -> Parallel.forEach(List.of(interrupting), this::runToItsEnd))
        .isInstanceOf(CancelledException.class);
    assertThat(Thread.interrupted()).isTrue();
    assertThat(ended).isTrue();
  }

  private void fail() {
    began.join();
    throw failure;
  }

  private void runToItsEnd(Runnable work) {
    try {
      began.complete(true);
      work.run();
    } finally {
      ended.set(true);
    }
  }
}
