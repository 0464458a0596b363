package io.keyjournal.recorder;

import io.keyjournal.core.Lease;

/**
 * What a key holds, in memcached or in the vault.
 *
 * @param ttl the rest of its life, as memcached takes it; a read of memcached may leave it 0
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
public record CacheItem(byte[] value, int flags, int ttl, long cas) {
  /** No item in memcached has this CAS. A copy from the vault does, until it is put back. */
  static final long NO_CAS = Long.MAX_VALUE;

  /** Whether it is a client's value, rather than a lease. */
  boolean isValue() {
    return !Lease.is(flags, value, 0, value.length);
  }
}
