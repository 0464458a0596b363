package io.keyjournal.proxy;

import static io.keyjournal.proxy.ProxyRequest.NOTHING;
import static io.keyjournal.proxy.TextLine.bytesOf;
import static java.util.concurrent.CompletableFuture.failedFuture;

import io.keyjournal.core.Key;
import io.keyjournal.core.operation.UnavailableException;
import io.keyjournal.proxy.TextRequest.Shape;
import io.keyjournal.recorder.CacheItem;
import io.keyjournal.recorder.WriteOutcome;
import io.keyjournal.recorder.WriterPool;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Base64;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** The guard's own requests, on whichever connection a link has when the first one goes out. */
final class GuardLink implements WriterPool.Connection {
  /** Of an item with a CAS and flags, besides its key and value. */
  private static final int ITEM_OVERHEAD = 63;

  private final ProxyWorker worker;
  private final ServerLink link;
  private int generation = -1;

  GuardLink(ProxyWorker worker, ServerLink link) {
    this.worker = worker;
    this.link = link;
  }

  @Override
  public String server() {
    return link.serverName;
  }

  @Override
  public CompletableFuture<Optional<CacheItem>> gets(Key key) {
    ProxyRequest get;
    if (link.binary) {
      get = binary(BinaryRequest.GET, NOTHING, key, NOTHING, 0);
    } else if (fitsText(key)) {
      TextRequest text =
          TextRequest.of(ProxyRequest.Target.KEY_OWNER, Shape.VALUES, "gets " + text(key));
      text.unansweredKeysAt = "gets ".length();
      get = text;
    } else {
      get = new MetaRequest('g');
      get.frame = bytesOf("mg " + base64(key) + " b f c v\r\n");
    }
    get.reads = true;
    get.route = RequestParser.Routing.GUARDED;
    return ask(get)
        .thenApply(
            reply -> {
              requireNoError(get);
              return get.hit
                  ? Optional.of(
                      new CacheItem(
                          Arrays.copyOfRange(reply, get.valueAt, get.valueAt + get.size),
                          get.flags,
                          0,
                          get.cas))
                  : Optional.empty();
            });
  }

  private void requireNoError(ProxyRequest request) {
    if (request.outcome != WriteOutcome.APPLIED && request.outcome != WriteOutcome.NOT_FOUND) {
      throw new UnavailableException("memcached at " + server() + " refused the guard's request");
    }
  }

  @Override
  public CompletableFuture<Boolean> add(Key key, CacheItem item) {
    return store(key, item, 0);
  }

  @Override
  public CompletableFuture<Boolean> cas(Key key, CacheItem item, long cas) {
    return store(key, item, cas);
  }

  /** Without a CAS, it adds. */
  private CompletableFuture<Boolean> store(Key key, CacheItem item, long cas) {
    byte[] value = item.value();
    ProxyRequest store;
    if (link.binary) {
      byte[] extras = ByteBuffer.allocate(8).putInt(item.flags()).putInt(item.ttl()).array();
      store = binary(cas == 0 ? BinaryRequest.ADD : BinaryRequest.SET, extras, key, value, cas);
    } else {
      store = new TextRequest();
      store.frame = TextRequest.block(storeLine(key, item, cas), value, 0, value.length);
    }
    return ask(store).thenApply(reply -> store.outcome == WriteOutcome.APPLIED);
  }

  private static String storeLine(Key key, CacheItem item, long cas) {
    String flags = Integer.toUnsignedString(item.flags());
    String expected = Long.toUnsignedString(cas);
    int size = item.value().length;
    if (!fitsText(key)) {
      String condition = cas == 0 ? "ME" : "C" + expected;
      return "ms %s %s b F%s T%s %s".formatted(base64(key), size, flags, item.ttl(), condition);
    }
    String words = text(key) + " " + flags + " " + item.ttl() + " " + size;
    return cas == 0 ? "add " + words : "cas " + words + " " + expected;
  }

  /** A binary or meta store that is too large would delete what the key holds. */
  @Override
  public boolean canStore(CacheItem item) {
    return item.value().length + Key.MAX_LENGTH + ITEM_OVERHEAD
        <= worker.site.itemLimit(link.server);
  }

  @Override
  public CompletableFuture<Void> delete(Key key) {
    ProxyRequest delete =
        link.binary
            ? binary(BinaryRequest.DELETE, NOTHING, key, NOTHING, 0)
            : TextRequest.of(
                ProxyRequest.Target.KEY_OWNER,
                Shape.LINE,
                fitsText(key) ? "delete " + text(key) : "md " + base64(key) + " b");
    return ask(delete).thenAccept(reply -> requireNoError(delete));
  }

  private static BinaryRequest binary(int opcode, byte[] extras, Key key, byte[] value, long cas) {
    BinaryRequest request = new BinaryRequest(opcode, 0);
    request.frame = BinaryRequest.frame(opcode, 0, extras, key.bytes(), value, cas);
    return request;
  }

  private static boolean fitsText(Key key) {
    return text(key).chars().noneMatch(letter -> letter == ' ' || letter == '\n' || letter == 0);
  }

  private static String text(Key key) {
    return TextRequest.textOf(key.bytes());
  }

  private static String base64(Key key) {
    return Base64.getEncoder().encodeToString(key.bytes());
  }

  private CompletableFuture<byte[]> ask(ProxyRequest request) {
    request.resent = true;
    return CompletableFuture.completedFuture(request).thenComposeAsync(this::askNow, worker);
  }

  private CompletableFuture<byte[]> askNow(ProxyRequest request) {
    if (generation < 0) {
      generation = link.generation();
    }
    return generation == link.generation()
        ? CapturedReply.of(request, link)
        : failedFuture(new ServerLink.LostException(link));
  }
}
