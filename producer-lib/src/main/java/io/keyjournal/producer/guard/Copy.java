package io.keyjournal.producer.guard;

import net.rubyeye.xmemcached.transcoders.CachedData;

/**
 * A value from the vault.
 *
 * @param item its bytes and flags, with a CAS that no item in memcached has
 * @param ttl the rest of its life, as memcached takes it
 */
record Copy(CachedData item, int ttl) {

  static Copy of(byte[] value, int flags, int ttl) {
    return new Copy(new CachedData(flags, value, value.length, Long.MAX_VALUE), ttl);
  }
}
