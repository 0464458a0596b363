package io.keyjournal.benchmarks;

import io.keyjournal.cli.demo.ShopData;
import io.keyjournal.core.Key;
import java.util.HexFormat;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.IntFunction;

/** A cache that is unlike the reference load in some way, but has its sessions and shop pages. */
record Shape(
    String name, int items, int servers, IntFunction<String> key, IntFunction<byte[]> value) {
  /** With its key and header, nearly all that an item of 1 MiB holds. */
  private static final int LARGEST_VALUE = (1 << 20) - 512;

  static final List<Shape> ALL =
      List.of(
          new Shape("few", 100, 1, ShopData::key, ShopData::value),
          new Shape("tiny", 1_000_000, 1, ShopData::key, item -> noise(item, 10)),
          new Shape("many", 10_000_000, 1, ShopData::key, item -> noise(item, 10)),
          new Shape("huge", 1000, 1, ShopData::key, item -> noise(item, LARGEST_VALUE)),
          new Shape("long", 1_000_000, 1, Shape::longKey, item -> noise(item, 290)),
          new Shape("eight", 1_000_000, 8, ShopData::key, ShopData::value));

  private static byte[] noise(int item, int length) {
    byte[] bytes = new byte[length];
    new SplittableRandom(item).nextBytes(bytes);
    return bytes;
  }

  private static String longKey(int item) {
    String padding = HexFormat.of().formatHex(noise(-item, Key.MAX_LENGTH / 2));
    return (ShopData.key(item) + ":" + padding).substring(0, Key.MAX_LENGTH);
  }

  Shape withItems(int count) {
    return new Shape(name, count, servers, key, value);
  }

  /** Matches the first session alone, which only a look at every key can tell. */
  String globWithoutPrefix() {
    return "*" + key.apply(0).substring("session:".length());
  }
}
