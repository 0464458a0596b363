package io.keyjournal.cli.demo;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.HexFormat;
import java.util.List;
import java.util.SplittableRandom;

/**
 * The cache of an imaginary shop, the same at each run: even items are sessions and odd ones pages,
 * with JSON values of about 290 bytes, a third of them without expiry.
 */
public final class ShopData {
  private static final HexFormat HEX = HexFormat.of();
  private static final List<String> WORDS =
      List.of(
          "oak",
          "linen",
          "copper",
          "wool",
          "glass",
          "travel",
          "garden",
          "kitchen",
          "lamp",
          "kettle",
          "blanket",
          "basket",
          "chair",
          "notebook",
          "jacket",
          "teapot");

  private ShopData() {}

  public static boolean isSession(int item) {
    return item % 2 == 0;
  }

  public static String key(int item) {
    return isSession(item) ? "session:" + token(new SplittableRandom(~item)) : "Shop." + item;
  }

  /** The TTL as given to memcached. */
  public static int ttl(int item) {
    return item % 3 == 0 ? 0 : 3600 + item % 82_800;
  }

  public static byte[] value(int item) {
    return value(item, 0);
  }

  /** Each version of an item has a different value. */
  public static byte[] value(int item, int version) {
    SplittableRandom random = new SplittableRandom(item | ((long) version << 32));
    StringBuilder json = new StringBuilder(320);
    json.append("{\"id\":").append(item).append(",\"user\":").append(random.nextInt(10_000_000));
    json.append(",\"token\":\"").append(token(random)).append("\",\"updated\":");
    json.append(1_700_000_000 + random.nextInt(50_000_000)).append(",\"items\":[");
    for (int lines = 2 + random.nextInt(3); lines > 0; lines--) {
      json.append("{\"sku\":\"").append(HEX.toHexDigits(random.nextInt())).append("\",\"name\":\"");
      json.append(word(random)).append(' ').append(word(random));
      json.append("\",\"qty\":").append(1 + random.nextInt(5));
      json.append(",\"cents\":").append(random.nextInt(100_000)).append(lines > 1 ? "}," : "}]}");
    }
    return json.toString().getBytes(UTF_8);
  }

  private static String token(SplittableRandom random) {
    return HEX.toHexDigits(random.nextLong()) + HEX.toHexDigits(random.nextLong());
  }

  private static String word(SplittableRandom random) {
    return WORDS.get(random.nextInt(WORDS.size()));
  }
}
