package io.keyjournal.server.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.keyjournal.schemas.Key;
import io.keyjournal.schemas.operation.BadInputException;
import io.keyjournal.schemas.operation.Causes;
import io.keyjournal.server.api.Keyed;
import java.io.ByteArrayOutputStream;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;

/** A request's query. Values are percent-encoded bytes, so a {@code +} is a plus and no space. */
public final class Query {
  private static final int MAX_REPEATS = 100;

  private final Map<String, List<byte[]>> values = new HashMap<>();

  /** Refuses a parameter that is not among the known, since a typo would widen the question. */
  Query(String raw, List<String> known) {
    for (String pair : raw.split("&", 0)) {
      if (pair.isEmpty()) {
        continue;
      }
      String[] parts = pair.split("=", 2);
      String name = parts[0];
      if (!known.contains(name)) {
        throw Refusal.ofParameter(
            name, known.isEmpty() ? "this route has no parameters" : "not one of " + known);
      }
      List<byte[]> repeats = values.computeIfAbsent(name, unused -> new ArrayList<>());
      repeats.add(decode(name, parts.length == 1 ? "" : parts[1]));
      if (repeats.size() > MAX_REPEATS) {
        throw Refusal.ofParameter(name, "given more than " + MAX_REPEATS + " times");
      }
    }
  }

  private static byte[] decode(String name, String encoded) {
    byte[] raw = encoded.getBytes(UTF_8);
    ByteArrayOutputStream bytes = new ByteArrayOutputStream(raw.length);
    for (int at = 0; at < raw.length; at++) {
      if (raw[at] != '%') {
        bytes.write(raw[at]);
      } else if (at + 2 < raw.length
          && HexFormat.isHexDigit(raw[at + 1])
          && HexFormat.isHexDigit(raw[at + 2])) {
        bytes.write(HexFormat.fromHexDigit(raw[++at]) << 4 | HexFormat.fromHexDigit(raw[++at]));
      } else {
        throw Refusal.ofParameter(name, "a % must start an escape; write %25 for the sign itself");
      }
    }
    return bytes.toByteArray();
  }

  /** Percent-encodes bytes as a query's value. */
  public static String encode(byte[] bytes) {
    return URLEncoder.encode(new String(bytes, ISO_8859_1), ISO_8859_1).replace("+", "%20");
  }

  /** Every value of a parameter that may repeat. Empty ones count as not given. */
  public <T> List<T> all(String name, Function<String, T> parser) {
    return given(name).stream().map(raw -> parse(name, () -> parser.apply(utf8(raw)))).toList();
  }

  public <T> Optional<T> one(String name, Function<String, T> parser) {
    return single(name).map(raw -> parse(name, () -> parser.apply(utf8(raw))));
  }

  public <T> T required(String name, Function<String, T> parser) {
    return one(name, parser).orElseThrow(() -> Refusal.ofParameter(name, "is required"));
  }

  public int limit(int fallback, int max) {
    return one(
            "limit",
            text -> {
              int limit = text.matches("\\d{1,9}") ? Integer.parseInt(text) : 0;
              if (limit < 1 || limit > max) {
                throw new BadInputException("must be a whole number from 1 to " + max);
              }
              return limit;
            })
        .orElse(fallback);
  }

  /** The bytes that {@code name} gives, or its twin that ends in {@code Base64}. */
  public Optional<byte[]> bytes(String name) {
    String twin = name + "Base64";
    Optional<byte[]> plain = single(name);
    Optional<byte[]> decoded = one(twin, text -> Keyed.decode(twin, text));
    if (plain.isPresent() && decoded.isPresent()) {
      throw Refusal.ofParameter(twin, "give either this or " + name);
    }
    return plain.or(() -> decoded);
  }

  public Key key() {
    byte[] bytes = bytes("key").orElseThrow(() -> Refusal.ofParameter("key", "is required"));
    return parse("key", () -> Key.wrap(bytes));
  }

  private List<byte[]> given(String name) {
    return values.getOrDefault(name, List.of()).stream().filter(raw -> raw.length > 0).toList();
  }

  private Optional<byte[]> single(String name) {
    List<byte[]> given = given(name);
    if (given.size() > 1) {
      throw Refusal.ofParameter(name, "is given more than once");
    }
    return given.stream().findFirst();
  }

  private static String utf8(byte[] raw) {
    String text = new String(raw, UTF_8);
    if (!Arrays.equals(raw, text.getBytes(UTF_8))) {
      throw new BadInputException("is not UTF-8");
    }
    return text;
  }

  private static <T> T parse(String name, Supplier<T> parser) {
    try {
      return parser.get();
    } catch (BadInputException e) {
      throw Refusal.ofParameter(name, Causes.describe(e));
    }
  }
}
