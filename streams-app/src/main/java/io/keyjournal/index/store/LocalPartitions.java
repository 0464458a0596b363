package io.keyjournal.index.store;

import io.keyjournal.core.operation.UnavailableException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.LoggerFactory;

/** The partitions that this node is applying the journal to. Thread-safe. */
public final class LocalPartitions {
  private final int total;
  private final Map<Integer, IndexPartition> active = new ConcurrentHashMap<>();
  private final AtomicBoolean toldOfDamage = new AtomicBoolean();
  private volatile boolean stopping;

  /** The total is that of the journal, over all nodes. */
  public LocalPartitions(int total) {
    this.total = total;
  }

  public int total() {
    return total;
  }

  public boolean holds(int number) {
    return active.containsKey(number);
  }

  public Collection<IndexPartition> all() {
    return List.copyOf(active.values());
  }

  /**
   * The partition, if it is here.
   *
   * @throws UnavailableException if it is not
   */
  public IndexPartition get(int number) {
    IndexPartition partition = active.get(number);
    if (partition == null) {
      throw new UnavailableException(
          "partition " + number + " of the index is being restored, or is moving between nodes");
    }
    return partition;
  }

  /** Tells the stream threads to wait for nothing more. */
  public void stop() {
    stopping = true;
  }

  /** One crash may damage every partition, and is told once. */
  void rebuilding(String reason) {
    if (!toldOfDamage.getAndSet(true)) {
      LoggerFactory.getLogger(LocalPartitions.class)
          .warn("the index's files are damaged, and are rebuilt from Kafka: {}", reason);
    }
  }

  boolean isStopping() {
    return stopping;
  }

  void add(IndexPartition partition) {
    active.put(partition.number(), partition);
  }

  void remove(IndexPartition partition) {
    active.remove(partition.number(), partition);
  }
}
