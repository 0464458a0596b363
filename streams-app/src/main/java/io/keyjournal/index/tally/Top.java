package io.keyjournal.index.tally;

import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;

/** Keeps the first few, in some order, of all that it is offered. */
final class Top<T> {
  private final int size;
  private final Comparator<T> order;
  private final PriorityQueue<T> lastFirst;

  Top(int size, Comparator<T> order) {
    this.size = size;
    this.order = order;
    lastFirst = new PriorityQueue<>(order.reversed());
  }

  void offer(T candidate) {
    if (lastFirst.size() < size) {
      lastFirst.add(candidate);
    } else if (order.compare(candidate, lastFirst.element()) < 0) {
      lastFirst.remove();
      lastFirst.add(candidate);
    }
  }

  List<T> list() {
    return lastFirst.stream().sorted(order).toList();
  }
}
