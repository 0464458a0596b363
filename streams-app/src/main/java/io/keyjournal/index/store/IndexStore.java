package io.keyjournal.index.store;

import io.keyjournal.core.PrivateFiles;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.ToLongFunction;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.processor.BatchingStateRestoreCallback;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.processor.StateStoreContext;
import org.apache.kafka.streams.processor.internals.InternalProcessorContext;
import org.apache.kafka.streams.processor.internals.RecordCollector;
import org.apache.kafka.streams.query.Position;
import org.apache.kafka.streams.state.internals.CacheFlushListener;
import org.apache.kafka.streams.state.internals.CachedStateStore;
import org.jspecify.annotations.Nullable;

/**
 * Makes {@link RocksRows} a state store, with a changelog, restore and standbys. The stock store
 * reads and writes one record at a time, and this one takes sorted batches. It is the only user of
 * Streams' internal types: no public one writes to a changelog or hears of a commit beforehand.
 * {@code IndexStoreTest} checks what it expects of them.
 */
final class IndexStore implements StateStore, CachedStateStore<Bytes, byte[]> {
  static final String NAME = "entries";

  /** Only on this node: the last changelog offset that the rows hold, and when that was. */
  private static final byte[] CHECKPOINT = KeyRange.reserved("c");

  private final EntryPolicy policy;
  private final RocksMemory memory;
  private final ToLongFunction<TopicPartition> changelogEnd;
  private final Consumer<String> rebuilding;
  private final Position noPosition = Position.emptyPosition();
  private @Nullable InternalProcessorContext<?, ?> context;
  private @Nullable RocksRows rows;
  private Runnable beforeCommit = () -> {};

  IndexStore(
      EntryPolicy policy,
      RocksMemory memory,
      ToLongFunction<TopicPartition> changelogEnd,
      Consumer<String> rebuilding) {
    this.rebuilding = rebuilding;
    this.policy = policy;
    this.memory = memory;
    this.changelogEnd = changelogEnd;
  }

  @Override
  public void init(StateStoreContext stateContext, StateStore root) {
    context = (InternalProcessorContext<?, ?>) stateContext;
    Path directory = stateContext.stateDir().toPath().resolve(NAME);
    open(directory);
    stateContext.register(root, (BatchingStateRestoreCallback) changes -> rows().write(changes));
    TopicPartition changelog =
        new TopicPartition(context.changelogFor(NAME), stateContext.taskId().partition());
    if (mayHaveMissedRemovals(changelog)) {
      empty(directory);
    }
  }

  /** Rows that are empty have no checkpoint, so Streams fills them from the changelog. */
  private void open(Path directory) {
    try {
      rows = new RocksRows(directory, memory);
      rows.requireReadable(CHECKPOINT);
    } catch (RocksRows.DamagedException e) {
      rebuilding.accept(String.valueOf(e.getMessage()));
      empty(directory);
    }
  }

  private void empty(Path directory) {
    close();
    PrivateFiles.deleteTree(directory);
    rows = new RocksRows(directory, memory);
  }

  /** Rows that were away for longer than the changelog remembers removals cannot catch up. */
  private boolean mayHaveMissedRemovals(TopicPartition changelog) {
    byte[] saved = rows().get(CHECKPOINT);
    if (saved == null) {
      return false;
    }
    ByteBuffer checkpoint = ByteBuffer.wrap(saved);
    long offset = checkpoint.getLong();
    long away = System.currentTimeMillis() - checkpoint.getLong();
    return away > policy.changelogCleanup().toMillis()
        && changelogEnd.applyAsLong(changelog) > offset + 1;
  }

  RocksRows rows() {
    return Objects.requireNonNull(rows);
  }

  /** Writes to the rows and the changelog. A null value removes its row. */
  void write(List<KeyValue<byte[], byte[]>> changes) {
    log(changes);
    rows().write(changes);
  }

  /**
   * For changes that depend on what the rows hold. If a crash left these in the rows alone, doing
   * the work again would find nothing to change, and the changelog would never have them.
   */
  void writeChangelogFirst(List<KeyValue<byte[], byte[]>> changes) {
    if (!changes.isEmpty()) {
      log(changes);
      ((RecordCollector.Supplier) Objects.requireNonNull(context)).recordCollector().flush();
      rows().write(changes);
    }
  }

  private void log(List<KeyValue<byte[], byte[]>> changes) {
    InternalProcessorContext<?, ?> task = Objects.requireNonNull(context);
    long now = System.currentTimeMillis();
    for (KeyValue<byte[], byte[]> change : changes) {
      task.logChange(
          NAME, Bytes.wrap(change.key), change.value, now, new RecordHeaders(), noPosition);
    }
  }

  /** Sets what writes out the events that are held back, before their offsets are committed. */
  void beforeCommit(Runnable action) {
    beforeCommit = action;
  }

  @Override
  public void flushCache() {
    beforeCommit.run();
  }

  @Override
  public void clearCache() {}

  @Override
  public boolean setFlushListener(CacheFlushListener<Bytes, byte[]> listener, boolean oldValues) {
    return false;
  }

  /** RocksDB saves rows in the order written, so the checkpoint is never ahead of them. */
  @Override
  public void commit(Map<TopicPartition, Long> changelogOffsets) {
    for (Long offset : changelogOffsets.values()) {
      ByteBuffer checkpoint =
          ByteBuffer.allocate(2 * Long.BYTES).putLong(offset).putLong(System.currentTimeMillis());
      rows().write(List.of(KeyValue.pair(CHECKPOINT, checkpoint.array())));
    }
    rows().limitReplay();
  }

  @Override
  public @Nullable Long committedOffset(TopicPartition changelog) {
    byte[] checkpoint = rows().get(CHECKPOINT);
    return checkpoint == null ? null : ByteBuffer.wrap(checkpoint).getLong();
  }

  @Override
  @SuppressWarnings("deprecation") // It will become the only way, and until then must be asked for.
  public boolean managesOffsets() {
    return true;
  }

  @Override
  public String name() {
    return NAME;
  }

  @Override
  public boolean persistent() {
    return true;
  }

  @Override
  public boolean isOpen() {
    return rows != null && rows.isOpen();
  }

  @Override
  public void close() {
    if (rows != null) {
      rows.close();
    }
  }
}
