package io.keyjournal.producer;

import static org.assertj.core.api.Assertions.assertThat;

import io.keyjournal.producer.adapter.RawTranscoder;
import io.keyjournal.recorder.contract.TestWriter;
import io.keyjournal.recorder.contract.WriterSite;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import net.rubyeye.xmemcached.GetsResponse;
import net.rubyeye.xmemcached.MemcachedClient;
import net.rubyeye.xmemcached.transcoders.CachedData;
import net.rubyeye.xmemcached.utils.Protocol;

/** The library as the recorder's contracts call it. */
record LibraryWriter(KeyJournal journal, MemcachedClient cache) implements TestWriter {

  static LibraryWriter start(WriterSite site, Protocol protocol, KeyJournalBuilder library)
      throws IOException {
    KeyJournal journal = library.build();
    MemcachedClient cache = journal.attach(Site.client(site.memcached.address(), protocol));
    cache.getTranscoder().setCompressionThreshold(Integer.MAX_VALUE);
    return new LibraryWriter(journal, cache);
  }

  @Override
  public String get(String key) throws Exception {
    return cache.get(key);
  }

  @Override
  public Map<String, String> get(List<String> keys) throws Exception {
    return cache.get(keys);
  }

  @Override
  public Item gets(String key) throws Exception {
    GetsResponse<CachedData> found = cache.gets(key, RawTranscoder.INSTANCE);
    return found == null
        ? null
        : new Item(found.getValue().getData(), found.getValue().getFlag(), found.getCas());
  }

  @Override
  public boolean set(String key, int ttl, String value) throws Exception {
    return cache.set(key, ttl, value);
  }

  @Override
  public boolean add(String key, int ttl, String value) throws Exception {
    return cache.add(key, ttl, value);
  }

  @Override
  public boolean replace(String key, int ttl, String value) throws Exception {
    return cache.replace(key, ttl, value);
  }

  @Override
  public boolean cas(String key, int ttl, String value, long cas) throws Exception {
    return cache.cas(key, ttl, value, cas);
  }

  @Override
  public boolean append(String key, String value) throws Exception {
    return cache.append(key, value);
  }

  @Override
  public boolean prepend(String key, String value) throws Exception {
    return cache.prepend(key, value);
  }

  @Override
  public long incr(String key, long delta, long initial, int ttl) throws Exception {
    return cache.incr(key, delta, initial, cache.getOpTimeout(), ttl);
  }

  @Override
  public boolean touch(String key, int ttl) throws Exception {
    return cache.touch(key, ttl);
  }

  @Override
  public boolean delete(String key) throws Exception {
    return cache.delete(key);
  }

  @Override
  public void flushAll(int delay) throws Exception {
    cache.flushAll(delay, cache.getOpTimeout());
  }

  @Override
  public Quiet quietly() {
    return new Quiet() {
      @Override
      public void set(String key, int ttl, String value) throws Exception {
        cache.setWithNoReply(key, ttl, value);
      }

      @Override
      public void add(String key, int ttl, String value) throws Exception {
        cache.addWithNoReply(key, ttl, value);
      }

      @Override
      public void replace(String key, int ttl, String value) throws Exception {
        cache.replaceWithNoReply(key, ttl, value);
      }

      @Override
      public void decr(String key, long delta) throws Exception {
        cache.decrWithNoReply(key, delta);
      }

      @Override
      public void delete(String key) throws Exception {
        cache.deleteWithNoReply(key);
      }

      @Override
      public void flushAll(int delay) throws Exception {
        cache.flushAllWithNoReply(delay);
      }
    };
  }

  @Override
  public boolean isConnected() {
    return !cache.getAvailableServers().isEmpty();
  }

  @Override
  public void awaitDelivery() throws InterruptedException {
    assertThat(journal.flush(Site.PATIENCE)).isTrue();
  }

  @Override
  public long delivered() {
    return journal.stats().delivered();
  }

  @Override
  public long repaired() {
    return journal.stats().repaired();
  }

  @Override
  public void close() {
    journal.close();
    assertThat(cache.isShutdown()).isTrue();
  }
}
