package io.keyjournal.cli.demo;

import io.keyjournal.core.operation.CancelledException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Runs the demo's scenes in order, and times each. */
final class Story {
  record Step(String outcome, double seconds) {}

  private final int items;
  private final Consumer<Step> listener;
  private final List<Step> steps = new ArrayList<>();
  private volatile boolean cancelled;
  private long began;

  Story(int items, Consumer<Step> listener) {
    this.items = items;
    this.listener = listener;
  }

  List<Step> tell() {
    began = System.nanoTime();
    try (Stage stage = new Stage();
        Shop shop = new Shop(stage)) {
      done("Started two memcached servers, Kafka, the index and the sink");
      Scenes scenes = new Scenes(stage, shop, items);
      done(scenes.write());
      done(scenes.list());
      done(scenes.snapshot());
      done(scenes.change());
      done(scenes.purge());
      done(scenes.logIn());
      done(scenes.crash());
      done(scenes.stayLoggedIn());
      done(scenes.restore());
      done(scenes.compare());
    }
    return steps;
  }

  private void done(String outcome) {
    if (cancelled) {
      throw new CancelledException();
    }
    Step step = new Step(outcome, (System.nanoTime() - began) / 1e9);
    steps.add(step);
    listener.accept(step);
    began = System.nanoTime();
  }

  void cancel() {
    cancelled = true;
  }
}
