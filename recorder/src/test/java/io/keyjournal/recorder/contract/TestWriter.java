package io.keyjournal.recorder.contract;

import java.util.List;
import java.util.Map;

/**
 * A writer, with a client that calls memcached through it. An error from the server or the writer
 * is thrown, and a missing value is null.
 */
public interface TestWriter extends AutoCloseable {

  /** What a {@code gets} finds. */
  @SuppressWarnings("ArrayRecordComponent")
  record Item(byte[] value, int flags, long cas) {}

  String get(String key) throws Exception;

  Map<String, String> get(List<String> keys) throws Exception;

  Item gets(String key) throws Exception;

  boolean set(String key, int ttl, String value) throws Exception;

  boolean add(String key, int ttl, String value) throws Exception;

  boolean replace(String key, int ttl, String value) throws Exception;

  boolean cas(String key, int ttl, String value, long cas) throws Exception;

  boolean append(String key, String value) throws Exception;

  boolean prepend(String key, String value) throws Exception;

  /** A missing counter is created with the initial value and the TTL. */
  long incr(String key, long delta, long initial, int ttl) throws Exception;

  boolean touch(String key, int ttl) throws Exception;

  boolean delete(String key) throws Exception;

  void flushAll(int delay) throws Exception;

  /** The same client, asking for no reply. */
  Quiet quietly();

  /** The calls whose quiet form the contracts use. */
  interface Quiet {
    void set(String key, int ttl, String value) throws Exception;

    void add(String key, int ttl, String value) throws Exception;

    void replace(String key, int ttl, String value) throws Exception;

    void decr(String key, long delta) throws Exception;

    void delete(String key) throws Exception;

    void flushAll(int delay) throws Exception;
  }

  /** Whether the writer has a connection to its server. */
  boolean isConnected();

  /** Returns once Kafka has the events of every call so far. */
  void awaitDelivery() throws Exception;

  /** How many events Kafka has acknowledged. */
  long delivered();

  /** How many guarded values were put back. */
  long repaired();

  /** Stops as its users would, delivering what is buffered. It may be called again. */
  @Override
  void close() throws Exception;
}
