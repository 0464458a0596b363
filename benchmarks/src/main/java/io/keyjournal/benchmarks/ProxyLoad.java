package io.keyjournal.benchmarks;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.keyjournal.cli.demo.ShopData;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalDouble;
import java.util.SplittableRandom;
import java.util.stream.Collectors;

/**
 * What the clients of a proxy send. Every get hits.
 *
 * @param depth how many requests a connection sends before it waits for their replies
 * @param setsInTen how many of ten requests are sets
 * @param target of the rate, as a multiple of twemproxy's
 */
record ProxyLoad(
    String name,
    int connections,
    int depth,
    Protocol protocol,
    int setsInTen,
    int keysInGet,
    int valueSize,
    int servers,
    OptionalDouble target) {

  enum Protocol {
    TEXT,
    META,
    BINARY
  }

  /** Requests that go out together, and what they must come to. */
  record Batch(ByteBuffer requests, int replyBytes, int sets, int hits) {}

  static final List<ProxyLoad> ALL =
      List.of(
          targeted("proxy-50x16", 50, 16, 2),
          targeted("proxy-50x1", 50, 1, 1.3),
          targeted("proxy-1x1", 1, 1, 0.95),
          other("proxy-sets", 16, Protocol.TEXT, 10, 1, 290, 1),
          other("proxy-multi-get", 1, Protocol.TEXT, 0, 100, 290, 1),
          other("proxy-large", 1, Protocol.TEXT, 1, 1, 100_000, 1),
          other("proxy-meta", 16, Protocol.META, 1, 1, 290, 1),
          other("proxy-binary", 16, Protocol.BINARY, 1, 1, 290, 1),
          other("proxy-pool", 16, Protocol.TEXT, 1, 1, 290, 8));

  private static final int TTL = 3600;
  private static final int BINARY_HEADER = 24;

  private static ProxyLoad targeted(String name, int connections, int depth, double target) {
    return new ProxyLoad(
        name, connections, depth, Protocol.TEXT, 1, 1, 290, 1, OptionalDouble.of(target));
  }

  private static ProxyLoad other(
      String name, int depth, Protocol protocol, int sets, int keys, int size, int servers) {
    return new ProxyLoad(
        name, 50, depth, protocol, sets, keys, size, servers, OptionalDouble.empty());
  }

  /** How many keys it uses: those of the first items of the reference load. */
  int keys() {
    return Math.min(10_000, 50_000_000 / valueSize);
  }

  String value() {
    return "v".repeat(valueSize);
  }

  /** The same at each call. */
  List<Batch> batches() {
    SplittableRandom random = new SplittableRandom(1);
    List<Batch> batches = new ArrayList<>();
    for (int request = 0; request < keys(); ) {
      StringBuilder requests = new StringBuilder();
      int replyBytes = 0;
      int sets = 0;
      for (int end = request + depth; request < end; request++) {
        if (request % 10 < setsInTen) {
          replyBytes += set(ShopData.key(random.nextInt(keys())), requests);
          sets++;
        } else {
          replyBytes +=
              get(random.ints(keysInGet, 0, keys()).mapToObj(ShopData::key).toList(), requests);
        }
      }
      byte[] bytes = requests.toString().getBytes(ISO_8859_1);
      ByteBuffer direct = ByteBuffer.allocateDirect(bytes.length).put(bytes).flip();
      batches.add(new Batch(direct, replyBytes, sets, (depth - sets) * keysInGet));
    }
    return batches;
  }

  /** Returns the length of the reply. */
  private int set(String key, StringBuilder to) {
    to.append(
        switch (protocol) {
          case TEXT -> "set %s 0 %d %d\r\n%s\r\n".formatted(key, TTL, valueSize, value());
          case META -> "ms %s %d T%d\r\n%s\r\n".formatted(key, valueSize, TTL, value());
          case BINARY -> packet(1, ByteBuffer.allocate(8).putInt(4, TTL).array(), key, value());
        });
    return switch (protocol) {
      case TEXT -> "STORED\r\n".length();
      case META -> "HD\r\n".length();
      case BINARY -> BINARY_HEADER;
    };
  }

  /** Returns the length of the reply. Only the text protocol takes several keys. */
  private int get(List<String> keys, StringBuilder to) {
    to.append(
        switch (protocol) {
          case TEXT -> keys.stream().collect(Collectors.joining(" ", "get ", "\r\n"));
          case META -> "mg " + keys.get(0) + " v f\r\n";
          case BINARY -> packet(0, new byte[0], keys.get(0), "");
        });
    return switch (protocol) {
      case TEXT ->
          keys.stream().mapToInt(key -> withValue("VALUE " + key + " 0 " + valueSize)).sum()
              + "END\r\n".length();
      case META -> withValue("VA " + valueSize + " f0");
      case BINARY -> BINARY_HEADER + Integer.BYTES + valueSize;
    };
  }

  private int withValue(String line) {
    return line.length() + 2 + valueSize + 2;
  }

  private static String packet(int opcode, byte[] extras, String key, String value) {
    ByteBuffer head = ByteBuffer.allocate(BINARY_HEADER + extras.length);
    head.put((byte) 0x80).put((byte) opcode).putShort((short) key.length());
    head.put((byte) extras.length).putInt(8, extras.length + key.length() + value.length());
    return new String(head.put(BINARY_HEADER, extras).array(), ISO_8859_1) + key + value;
  }
}
