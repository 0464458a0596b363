package io.keyjournal.producer.pattern;

import static java.nio.charset.StandardCharsets.UTF_8;

import net.rubyeye.xmemcached.transcoders.CachedData;
import net.rubyeye.xmemcached.transcoders.PrimitiveTypeTranscoder;

/** Text with no flags, which clients in any language read, whatever the app's own transcoder. */
final class PlainText extends PrimitiveTypeTranscoder<String> {
  static final PlainText TRANSCODER = new PlainText();

  private PlainText() {}

  @Override
  public CachedData encode(String text) {
    return new CachedData(0, text.getBytes(UTF_8));
  }

  @Override
  public String decode(CachedData data) {
    return new String(data.getData(), UTF_8);
  }
}
