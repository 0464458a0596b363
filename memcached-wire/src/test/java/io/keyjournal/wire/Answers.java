package io.keyjournal.wire;

import io.keyjournal.core.Key;
import java.util.ArrayList;
import java.util.List;

/** Keeps what a connection answers. */
final class Answers implements Item.Handler, Outcome.Handler {
  final List<Item> items = new ArrayList<>();
  final List<Miss> misses = new ArrayList<>();
  final List<Outcome> outcomes = new ArrayList<>();

  @Override
  public void found(Item item) {
    items.add(item.copy());
  }

  @Override
  public void missed(Key key, Miss why) {
    misses.add(why);
  }

  @Override
  public void accept(Key key, Outcome outcome) {
    outcomes.add(outcome);
  }
}
