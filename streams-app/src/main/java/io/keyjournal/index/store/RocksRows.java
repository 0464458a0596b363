package io.keyjournal.index.store;

import io.keyjournal.core.Key;
import io.keyjournal.core.PrivateFiles;
import io.keyjournal.core.operation.Causes;
import io.keyjournal.core.operation.KeyJournalException;
import io.keyjournal.core.operation.UnavailableException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.BiPredicate;
import java.util.function.Predicate;
import org.apache.kafka.streams.KeyValue;
import org.jspecify.annotations.Nullable;
import org.rocksdb.CompactRangeOptions;
import org.rocksdb.FlushOptions;
import org.rocksdb.ReadOptions;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;
import org.rocksdb.Slice;
import org.rocksdb.Status;
import org.rocksdb.WriteBatch;
import org.rocksdb.WriteOptions;

/** One partition's RocksDB. Any thread may read it, even while another closes it. */
final class RocksRows implements AutoCloseable {
  private static final int FLUSH_ROWS = 20_000;
  private static final int WORTH_A_SEEK = 256;
  private static final int SCAN_BUFFER_BYTES = 2 * Key.MAX_LENGTH;

  /** Damage that is met in use leaves this file, so that the next opening finds it. */
  private static final String DAMAGE_NOTE = "DAMAGED";

  /** The files cannot be trusted, and must be made anew. */
  static final class DamagedException extends RuntimeException {
    private static final long serialVersionUID = 1;

    DamagedException(String reason) {
      super(reason);
    }
  }

  private interface Call<T extends @Nullable Object> {
    T run() throws RocksDBException;
  }

  private final Path directory;
  private final RocksDB db;

  /** The changelog is the write-ahead log. */
  private final WriteOptions unlogged = new WriteOptions().setDisableWAL(true);

  private final CompactRangeOptions compaction = new CompactRangeOptions();
  private final ReadWriteLock inUse = new ReentrantReadWriteLock();
  private volatile boolean closed;
  private volatile boolean damaged;

  RocksRows(Path directory, RocksMemory memory) {
    this.directory = PrivateFiles.directory(directory);
    if (Files.exists(directory.resolve(DAMAGE_NOTE))) {
      throw new DamagedException("a read found it corrupt");
    }
    try {
      db = RocksDB.open(memory.options(), directory.toString());
    } catch (RocksDBException e) {
      if (isDamage(e)) {
        throw new DamagedException(Causes.describe(e));
      }
      throw failure(e);
    }
  }

  byte @Nullable [] get(byte[] key) {
    return getAll(List.of(key)).get(0);
  }

  /** Throws {@link DamagedException} if a row that the start needs cannot be read. */
  void requireReadable(byte[] key) {
    try {
      get(key);
    } catch (UnavailableException e) {
      throw damaged ? new DamagedException(Causes.describe(e)) : e;
    }
  }

  /** RocksDB's single get makes a miss cost a C++ exception, and this does not. */
  List<byte @Nullable []> getAll(List<byte[]> keys) {
    return use(() -> db.multiGetAsList(keys));
  }

  /**
   * As {@link #getAll}, for keys in order. While they have few other rows among them, as in a first
   * index or a restore, walking the rows is several times cheaper than looking each key up.
   */
  List<byte @Nullable []> getSorted(List<byte[]> keys) {
    if (keys.size() < WORTH_A_SEEK) {
      return getAll(keys);
    }
    Walk walk = new Walk(keys);
    KeyRange span = KeyRange.spanning(keys.get(0), keys.get(keys.size() - 1));
    boolean walkedAll = scanOne(span, walk::reaches, walk::take);
    List<byte[]> rest = keys.subList(walk.rows.size(), keys.size());
    walk.rows.addAll(
        walkedAll || rest.isEmpty()
            ? Collections.<byte @Nullable []>nCopies(rest.size(), null)
            : getAll(rest));
    return walk.rows;
  }

  /**
   * Matches the rows of a scan with sorted keys, and ends the scan if it passes too many others.
   */
  private static final class Walk {
    private static final int OTHERS_PER_KEY = 3;

    private final List<byte[]> keys;
    private final List<byte @Nullable []> rows;
    private int others;
    private boolean found;

    Walk(List<byte[]> keys) {
      this.keys = keys;
      rows = new ArrayList<>(keys.size());
    }

    boolean reaches(byte[] key) {
      int order;
      while ((order = Arrays.compareUnsigned(keys.get(rows.size()), key)) < 0) {
        rows.add(null);
      }
      found = order == 0;
      return found || ++others > OTHERS_PER_KEY * rows.size() + WORTH_A_SEEK;
    }

    boolean take(byte[] key, byte[] row) {
      return found && rows.add(row);
    }
  }

  /** Writes all or nothing. A null value removes its row. */
  void write(Collection<KeyValue<byte[], byte[]>> changes) {
    use(
        () -> {
          try (WriteBatch batch = new WriteBatch()) {
            for (KeyValue<byte[], byte[]> change : changes) {
              if (change.value == null) {
                batch.delete(change.key);
              } else {
                batch.put(change.key, change.value);
              }
            }
            db.write(unlogged, batch);
            return true;
          }
        });
  }

  /** Visits the rows of wanted keys in order, until the visitor returns false. It may write. */
  void scan(List<KeyRange> ranges, Predicate<byte[]> wanted, BiPredicate<byte[], byte[]> visitor) {
    for (KeyRange range : ranges) {
      if (!scanOne(range, wanted, visitor)) {
        return;
      }
    }
  }

  boolean isEmpty() {
    return scanOne(KeyRange.ALL, key -> true, (key, row) -> false);
  }

  private boolean scanOne(
      KeyRange range, Predicate<byte[]> wanted, BiPredicate<byte[], byte[]> visitor) {
    // Filling an array costs native code far less than making one.
    byte[] buffer = new byte[SCAN_BUFFER_BYTES];
    return use(
        () -> {
          try (Slice end = new Slice(range.to);
              ReadOptions options = new ReadOptions().setIterateUpperBound(end);
              RocksIterator rows = db.newIterator(options)) {
            for (rows.seek(range.from); rows.isValid(); rows.next()) {
              requireOpen();
              byte[] key = Arrays.copyOf(buffer, rows.key(buffer));
              if (wanted.test(key) && !visitor.test(key, value(rows, buffer))) {
                return false;
              }
            }
            rows.status();
            return true;
          }
        });
  }

  private static byte[] value(RocksIterator rows, byte[] buffer) {
    int length = rows.value(buffer);
    return length <= buffer.length ? Arrays.copyOf(buffer, length) : rows.value();
  }

  /** Starts to save the write buffer if a restart would otherwise have much to replay. */
  void limitReplay() {
    if (property("rocksdb.num-entries-active-mem-table") > FLUSH_ROWS) {
      use(
          () -> {
            try (FlushOptions options = new FlushOptions().setWaitForFlush(false)) {
              db.flush(options.setAllowWriteStall(true));
              return true;
            }
          });
    }
  }

  /** Gives the space of removed rows back now; RocksDB alone would wait for more writes. */
  void compact() {
    use(
        () -> {
          db.compactRange(db.getDefaultColumnFamily(), null, null, compaction);
          return true;
        });
  }

  long bytesOnDisk() {
    // Rows that are still in the write buffer count too, or a small index would take nothing.
    return property("rocksdb.total-sst-files-size") + property("rocksdb.cur-size-all-mem-tables");
  }

  private long property(String name) {
    return use(() -> db.getLongProperty(name));
  }

  private <T> T use(Call<T> call) {
    inUse.readLock().lock();
    try {
      requireOpen();
      return call.run();
    } catch (RocksDBException e) {
      requireOpen();
      if (isDamage(e)) {
        noteDamage();
      }
      throw failure(e);
    } finally {
      inUse.readLock().unlock();
    }
  }

  /** A full disk, a lock or a lack of rights is no damage; a missing file is. */
  private static boolean isDamage(RocksDBException e) {
    Status status = e.getStatus();
    return (status != null && status.getCode() == Status.Code.Corruption)
        || String.valueOf(e.getMessage()).contains("No such file");
  }

  private void noteDamage() {
    try {
      Files.write(directory.resolve(DAMAGE_NOTE), new byte[0]);
      damaged = true;
    } catch (IOException e) {
      throw new UnavailableException(
          "the index in " + directory + " is damaged: " + Causes.describe(e), e);
    }
  }

  boolean isDamaged() {
    return damaged;
  }

  private void requireOpen() {
    if (closed) {
      throw new UnavailableException("the index is moving between nodes, or stopping");
    }
  }

  private KeyJournalException failure(RocksDBException e) {
    return new UnavailableException("the index in " + directory + ": " + Causes.describe(e), e);
  }

  boolean isOpen() {
    return !closed;
  }

  /** RocksDB saves the write buffer as it closes. */
  @Override
  public synchronized void close() {
    if (closed) {
      return;
    }
    closed = true;
    compaction.setCanceled(true);
    inUse.writeLock().lock();
    try {
      db.close();
      unlogged.close();
      compaction.close();
    } finally {
      inUse.writeLock().unlock();
    }
  }
}
