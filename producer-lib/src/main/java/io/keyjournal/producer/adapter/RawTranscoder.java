package io.keyjournal.producer.adapter;

import net.rubyeye.xmemcached.transcoders.CachedData;
import net.rubyeye.xmemcached.transcoders.PrimitiveTypeTranscoder;

/** Passes bytes and flags through as they are. */
public final class RawTranscoder extends PrimitiveTypeTranscoder<CachedData> {
  public static final RawTranscoder INSTANCE = new RawTranscoder();

  private RawTranscoder() {}

  @Override
  public CachedData encode(CachedData data) {
    return data;
  }

  @Override
  public CachedData decode(CachedData data) {
    return data;
  }
}
