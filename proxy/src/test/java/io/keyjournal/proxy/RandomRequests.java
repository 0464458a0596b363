package io.keyjournal.proxy;

import static io.keyjournal.proxy.RawClient.ints;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.Base64;
import java.util.Random;

/** Seeded requests, about a fifth of them malformed, none of which ends the connection. */
final class RandomRequests {
  private final Random random;
  private final boolean withCas;

  /** Without CAS, nothing is sent whose reply depends on how many items were stored before. */
  RandomRequests(long seed, boolean withCas) {
    random = new Random(seed);
    this.withCas = withCas;
  }

  private boolean rarely() {
    return random.nextInt(25) == 0;
  }

  private String oneOf(String... choices) {
    return choices[random.nextInt(choices.length)];
  }

  private String maybe(String text) {
    return random.nextInt(3) == 0 ? text : "";
  }

  private String key() {
    return oneOf("session:", "page:")
        + (rarely()
            ? oneOf("\303\251\t", "k".repeat(242), "a\r")
            : Integer.toString(random.nextInt(6)));
  }

  private String anyKey() {
    return rarely() ? oneOf("k".repeat(251), "noreply", "", "a\0b") : key();
  }

  private String number(String... usual) {
    return rarely()
        ? oneOf("", "x", "-1", "+7777", "\t7777", "7777\tx", "7x", "9".repeat(20))
        : oneOf(usual);
  }

  private String ttl() {
    return number("0", "9000", "9000", "2592001");
  }

  /** No counter ever loses a digit, since whether memcached then pads it depends on timing. */
  private String value() {
    if (random.nextInt(150) == 0) {
      return "v".repeat(Integer.parseInt(oneOf("70000", "1048400", "1048570", "1048577")));
    }
    return oneOf("", "5000000000", "text", "END\r\nx", "mn\r\nmn", "x".repeat(900));
  }

  /** A value that a line may or may not announce. Read as a line, a large one would end it all. */
  private String block(String line, String value) {
    return line + "\r\n" + value + (rarely() ? "xx\n" : "\r\n");
  }

  String text() {
    String request = random.nextBoolean() ? classic() : meta();
    return request.endsWith("\n") ? request : maybe(" ") + request + (rarely() ? "\n" : "\r\n");
  }

  private String classic() {
    String quiet = rarely() ? oneOf(" 0", " x y z", " 0 noreply") : maybe(" noreply");
    return switch (random.nextInt(12)) {
      case 0, 1, 2, 3 -> {
        String name = oneOf("set", "set", "add", "replace", "append", "prepend", "cas");
        String value = value();
        String words =
            value.length() > 1000
                ? key()
                    + " 0 0 "
                    + value.length()
                    + (name.equals("cas") ? " 1" : "")
                    + maybe(" noreply")
                : (anyKey() + " " + number("0", "4294967295", "4294967297") + " " + ttl() + " ")
                    + (value.length() + (name.equals("cas") ? " " + cas() : "") + quiet);
        // Without a key, the CAS would pass for a size, and the server would wait for that much.
        yield block(
            name + (name.equals("cas") && words.startsWith(" ") ? " k" : " ") + words, value);
      }
      case 4, 5, 6 -> {
        StringBuilder line = new StringBuilder(oneOf("get", "gat " + ttl()));
        line.insert(3, withCas ? maybe("s") : "");
        for (int keys = rarely() ? 300 : random.nextInt(4); keys > 0; keys--) {
          line.append(oneOf(" ", "  ")).append(keys > 3 ? "none:" + keys : key());
        }
        yield line.charAt(1) == 'a' && line.length() > 2000 ? "gat 5" : line.toString();
      }
      case 7 -> "delete " + anyKey() + quiet;
      case 8 -> oneOf("incr ", "decr ") + anyKey() + " " + number("1", "20") + quiet;
      case 9 -> "touch " + anyKey() + " " + ttl() + quiet;
      case 10 -> oneOf("version", "verbosity 0", "verbosity x", "verbosity", "lru x y", "stats x");
      default ->
          rarely()
              ? oneOf("flush_all", "flush_all noreply", "flush_all x", "flush_all 0 noreply")
              : oneOf("", "x", "GET a", "set", "mx a", "gets", "slabs", "shutdown", "\0get a");
    };
  }

  private String cas() {
    return withCas ? Integer.toString(random.nextInt(2000)) : "999999999";
  }

  private String meta() {
    String key = anyKey();
    if (!key.isEmpty() && key.length() < 100 && random.nextInt(4) == 0) {
      String raw = key + (rarely() ? " \r\nEN\r\n" : "");
      key = (rarely() ? "a" : Base64.getEncoder().encodeToString(raw.getBytes(ISO_8859_1))) + " b";
    }
    String common = maybe(" Oab") + (withCas ? maybe(" k") + maybe(" c") : "");
    String quiet = maybe(" q");
    String wrong =
        rarely() && withCas && !key.equals("a b") ? oneOf(" q q", " Z", " Tx", " v v", " Mxx") : "";
    String expects = rarely() ? " C" + cas() : "";
    return switch (key.isEmpty() ? 9 : random.nextInt(9)) {
      case 0, 1, 2 ->
          ("mg " + key + maybe(" v") + maybe(" s") + common + maybe(" f") + maybe(" T9000"))
              + ((rarely() ? " N9000" : "") + quiet + wrong);
      case 3, 4, 5 -> {
        String value = value();
        String[] parts = (value.length() > 1000 ? key() : key).split(" ", 2);
        yield block(
            ("ms " + parts[0] + " " + value.length() + (parts.length > 1 ? " b" : "") + common)
                + (maybe(" F5") + maybe(" T9000") + expects + quiet)
                + (value.length() > 1000
                    ? ""
                    : maybe(" M" + oneOf("E", "A", "P", "R", "S")) + wrong),
            value);
      }
      case 6 -> "md " + key + common + expects + quiet + wrong;
      case 7, 8 ->
          "ma "
              + key
              + common
              + maybe(" v")
              + maybe(" MD")
              + oneOf(" N9000 J5000000", quiet)
              + wrong;
      default -> oneOf("mg", "ms", "ms a", "ms a x", "md", "me", "me none");
    };
  }

  String binary() {
    String key = rarely() ? "session: \r\n" : key();
    long cas = random.nextInt(8) == 0 ? Long.parseLong(cas()) : 0;
    int ttl = Integer.parseInt(oneOf("0", "9000", "9000", "2592001"));
    return switch (random.nextInt(12)) {
      case 0, 1, 2 -> packet(0, "", key, "", 0x00, 0x09, 0x0c, 0x0d);
      case 3, 4, 5 ->
          packet(cas, ints(-random.nextInt(2), ttl), key, value(), 1, 2, 3, 0x11, 0x12, 0x13);
      case 6 -> packet(cas, "", key, value(), 0x0e, 0x0f, 0x19, 0x1a);
      case 7 -> packet(cas, "", key, "", 0x04, 0x14);
      case 8 ->
          packet(cas, ints(0, 2, 0, 5_000_000, -random.nextInt(2)), key, "", 5, 6, 0x15, 0x16);
      case 9 -> packet(0, ints(ttl), key, "", 0x1c, 0x1d, 0x1e, 0x23, 0x24);
      case 10 ->
          rarely()
              ? packet(0, maybe(ints(0)), "", "", 0x08, 0x18)
              : packet(0, "", "", "", 0x0a, 0x0b, 0x20);
      default ->
          random.nextBoolean()
              ? packet(0, "", "", maybe("body"), 0x1b, 0x7f, 0xff)
              : packet(0, "", "PLAIN", "", 0x10, 0x21, 0x22);
    };
  }

  private String packet(long cas, String extras, String key, String value, int... opcodes) {
    int opcode = opcodes[random.nextInt(opcodes.length)];
    return RawClient.packet(opcode, random.nextInt(1 << 20), cas, extras, key, value);
  }
}
