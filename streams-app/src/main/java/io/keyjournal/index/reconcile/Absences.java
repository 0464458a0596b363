package io.keyjournal.index.reconcile;

import io.keyjournal.core.Key;
import io.keyjournal.wire.Item;
import io.keyjournal.wire.Miss;

/** The second look at an item that seems to be gone. */
final class Absences {
  private Absences() {}

  /**
   * Runs the action if the item is indeed gone.
   *
   * @param trustFirstLook whether that counts as proof for a key that cannot be asked for
   */
  static Item.Handler handler(boolean trustFirstLook, Runnable gone) {
    return new Item.Handler() {
      @Override
      public void found(Item item) {}

      @Override
      public void missed(Key key, Miss why) {
        if (why == Miss.ABSENT || (why == Miss.UNADDRESSABLE && trustFirstLook)) {
          gone.run();
        }
      }
    };
  }
}
