package io.keyjournal.proxy;

import static io.keyjournal.proxy.RawClient.buffer;
import static io.keyjournal.proxy.RawClient.ints;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.keyjournal.proxy.RawClient.Packet;
import io.keyjournal.recorder.contract.TestWriter;
import io.keyjournal.recorder.contract.WriterSite;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** A client of a proxy in one protocol, with a connection for each thread. */
final class ProxyWriter implements TestWriter {
  enum Protocol {
    TEXT,
    META,
    BINARY
  }

  private enum Store {
    SET("set", "MS", 0x01, 0x11),
    ADD("add", "ME", 0x02, 0x12),
    REPLACE("replace", "MR", 0x03, 0x13),
    CAS("cas", "MS", 0x01, 0x11),
    APPEND("append", "MA", 0x0e, 0x19),
    PREPEND("prepend", "MP", 0x0f, 0x1a);

    final String word;
    final String mode;
    final int loud;
    final int quiet;

    Store(String word, String mode, int loud, int quiet) {
      this.word = word;
      this.mode = mode;
      this.loud = loud;
      this.quiet = quiet;
    }
  }

  private final TestProxy proxy;
  private final Protocol protocol;
  private final Map<Thread, RawClient> clients = new ConcurrentHashMap<>();

  /** Whether quiet calls were sent, whose refusals may be waiting to be read. */
  private volatile boolean unsettled;

  ProxyWriter(TestProxy proxy, Protocol protocol) {
    this.proxy = proxy;
    this.protocol = protocol;
  }

  private RawClient connection() throws IOException {
    RawClient client = clients.get(Thread.currentThread());
    if (client == null) {
      client = proxy.connect();
      clients.put(Thread.currentThread(), client);
    }
    return client;
  }

  private RawClient settled() throws IOException {
    RawClient client = connection();
    if (unsettled && protocol == Protocol.BINARY) {
      client.send(packet(0x0a, 0, "", "", ""));
      while (client.packet().opcode() != 0x0a) {}
    } else if (unsettled) {
      client.send("mn\r\n").through("MN\r\n");
    }
    unsettled = false;
    return client;
  }

  private static String wire(String text) {
    return new String(text.getBytes(UTF_8), ISO_8859_1);
  }

  private static String base64(String key) {
    return Base64.getEncoder().encodeToString(key.getBytes(UTF_8));
  }

  private static String packet(int opcode, long cas, String extras, String key, String value) {
    return RawClient.packet(opcode, 7, cas, extras, wire(key), value);
  }

  private static String checked(String line) throws IOException {
    if (line.contains("ERROR")) {
      throw new IOException(line);
    }
    return line;
  }

  private static Packet checked(Packet reply) throws IOException {
    if (reply.status() > 2 && reply.status() != 5) {
      throw new IOException(reply.value());
    }
    return reply;
  }

  private boolean succeeds(String request) throws IOException {
    RawClient client = settled().send(request);
    return protocol == Protocol.BINARY
        ? checked(client.packet()).status() == 0
        : checked(client.line()).matches("STORED|TOUCHED|DELETED|OK|HD.*");
  }

  private void post(String request) throws IOException {
    unsettled = true;
    connection().send(request);
  }

  private Map<String, Item> read(List<String> keys) throws IOException {
    RawClient client = settled();
    List<String> requests = new ArrayList<>();
    for (String key : keys) {
      requests.add(
          switch (protocol) {
            case TEXT -> " " + wire(key);
            case META -> "mg " + base64(key) + " b q v c O" + requests.size() + "\r\n";
            case BINARY -> RawClient.packet(0x0d, requests.size(), 0, "", wire(key), "");
          });
    }
    String all = String.join("", requests);
    Map<String, Item> items = new HashMap<>();
    if (protocol == Protocol.BINARY) {
      client.send(all + packet(0x0a, 0, "", "", ""));
      for (Packet hit = checked(client.packet());
          hit.opcode() != 0x0a;
          hit = checked(client.packet())) {
        items.put(
            keys.get(hit.opaque()), item(hit.value(), buffer(hit.extras()).getInt(), hit.cas()));
      }
      return items;
    }
    client.send(protocol == Protocol.TEXT ? "gets" + all + "\r\n" : all + "mn\r\n");
    for (String line = checked(client.line());
        line.startsWith("VA");
        line = lineAfterValue(client)) {
      String[] words = line.split(" ", 0);
      if (protocol == Protocol.TEXT) {
        String value = client.read(Integer.parseInt(words[3]));
        items.put(
            new String(words[1].getBytes(ISO_8859_1), UTF_8),
            item(value, Integer.parseUnsignedInt(words[2]), Long.parseLong(words[4])));
      } else {
        assertThat(words).hasSize(4);
        items.put(
            keys.get(Integer.parseInt(words[3].substring(1))),
            item(
                client.read(Integer.parseInt(words[1])), 0, Long.parseLong(words[2].substring(1))));
      }
    }
    return items;
  }

  private static String lineAfterValue(RawClient client) throws IOException {
    client.line();
    return checked(client.line());
  }

  private static Item item(String value, int flags, long cas) {
    return new Item(value.getBytes(ISO_8859_1), flags, cas);
  }

  @Override
  public String get(String key) throws IOException {
    return get(List.of(key)).get(key);
  }

  @Override
  public Map<String, String> get(List<String> keys) throws IOException {
    Map<String, String> values = new HashMap<>();
    read(keys).forEach((key, item) -> values.put(key, new String(item.value(), UTF_8)));
    return values;
  }

  @Override
  public Item gets(String key) throws IOException {
    return read(List.of(key)).get(key);
  }

  private String store(Store store, String key, int ttl, String value, long cas, boolean quiet) {
    String block = "\r\n" + value + "\r\n";
    boolean joins = store == Store.APPEND || store == Store.PREPEND;
    return switch (protocol) {
      case TEXT ->
          (store.word + " " + wire(key) + " 0 " + ttl + " " + value.length())
              + ((cas == 0 ? "" : " " + cas) + (quiet ? " noreply" : "") + block);
      case META ->
          ("ms " + base64(key) + " " + value.length() + " b T" + ttl + " " + store.mode)
              + ((cas == 0 ? "" : " C" + cas) + (quiet ? " q" : "") + block);
      case BINARY ->
          packet(quiet ? store.quiet : store.loud, cas, joins ? "" : ints(0, ttl), key, value);
    };
  }

  @Override
  public boolean set(String key, int ttl, String value) throws IOException {
    return succeeds(store(Store.SET, key, ttl, value, 0, false));
  }

  @Override
  public boolean add(String key, int ttl, String value) throws IOException {
    return succeeds(store(Store.ADD, key, ttl, value, 0, false));
  }

  @Override
  public boolean replace(String key, int ttl, String value) throws IOException {
    return succeeds(store(Store.REPLACE, key, ttl, value, 0, false));
  }

  @Override
  public boolean cas(String key, int ttl, String value, long cas) throws IOException {
    return succeeds(store(Store.CAS, key, ttl, value, cas, false));
  }

  @Override
  public boolean append(String key, String value) throws IOException {
    return succeeds(store(Store.APPEND, key, 0, value, 0, false));
  }

  @Override
  public boolean prepend(String key, String value) throws IOException {
    return succeeds(store(Store.PREPEND, key, 0, value, 0, false));
  }

  @Override
  public long incr(String key, long delta, long initial, int ttl) throws IOException {
    RawClient client = settled();
    switch (protocol) {
      case TEXT -> {
        String count = checked(client.ask("incr " + wire(key) + " " + delta));
        boolean created = count.equals("NOT_FOUND") && add(key, ttl, Long.toString(initial));
        return created ? initial : Long.parseLong(count);
      }
      case META -> {
        checked(client.ask("ma " + wire(key) + " v D" + delta + " J" + initial + " N" + ttl));
        return Long.parseLong(client.line());
      }
      default -> {
        client.send(packet(0x05, 0, ints(0, (int) delta, 0, (int) initial, ttl), key, ""));
        return buffer(checked(client.packet()).value()).getLong();
      }
    }
  }

  private String choose(String text, String meta, String binary) {
    return protocol == Protocol.BINARY
        ? binary
        : (protocol == Protocol.TEXT ? text : meta) + "\r\n";
  }

  @Override
  public boolean touch(String key, int ttl) throws IOException {
    return succeeds(
        choose(
            "touch " + key + " " + ttl,
            "mg " + key + " T" + ttl,
            packet(0x1c, 0, ints(ttl), key, "")));
  }

  @Override
  public boolean delete(String key) throws IOException {
    return succeeds(choose("delete " + key, "md " + key, packet(0x04, 0, "", key, "")));
  }

  @Override
  public void flushAll(int delay) throws IOException {
    String line = "flush_all " + delay;
    assertThat(succeeds(choose(line, line, packet(0x08, 0, ints(delay), "", "")))).isTrue();
  }

  @Override
  public Quiet quietly() {
    return new Quiet() {
      @Override
      public void set(String key, int ttl, String value) throws IOException {
        post(store(Store.SET, key, ttl, value, 0, true));
      }

      @Override
      public void add(String key, int ttl, String value) throws IOException {
        post(store(Store.ADD, key, ttl, value, 0, true));
      }

      @Override
      public void replace(String key, int ttl, String value) throws IOException {
        post(store(Store.REPLACE, key, ttl, value, 0, true));
      }

      @Override
      public void decr(String key, long delta) throws IOException {
        post(
            choose(
                "decr " + key + " " + delta + " noreply",
                "ma " + key + " q MD D" + delta,
                packet(0x16, 0, ints(0, (int) delta, 0, 0, -1), key, "")));
      }

      @Override
      public void delete(String key) throws IOException {
        post(
            choose("delete " + key + " noreply", "md " + key + " q", packet(0x14, 0, "", key, "")));
      }

      @Override
      public void flushAll(int delay) throws IOException {
        String line = "flush_all " + delay + " noreply";
        post(choose(line, line, packet(0x18, 0, ints(delay), "", "")));
      }
    };
  }

  @Override
  public boolean isConnected() {
    return proxy.reachesAll();
  }

  @Override
  public void awaitDelivery() throws IOException {
    settled();
    assertThat(proxy.server.recorder().deliveredWithin(WriterSite.PATIENCE).join()).isTrue();
  }

  @Override
  public long delivered() {
    return proxy.server.recorder().counts().delivered();
  }

  @Override
  public long repaired() {
    return proxy.server.recorder().guard().orElseThrow().counts().repaired();
  }

  /** The client goes without waiting for its quiet calls. */
  @Override
  public void close() throws IOException {
    if (unsettled && !proxy.server.isStopping()) {
      await().until(() -> proxy.server.status().requests() > 0);
    }
    for (RawClient client : clients.values()) {
      client.close();
    }
    proxy.close();
  }
}
