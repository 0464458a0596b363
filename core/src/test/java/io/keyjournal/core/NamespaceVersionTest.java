package io.keyjournal.core;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.keyjournal.core.operation.BadInputException;
import java.net.URLEncoder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class NamespaceVersionTest {

  @ParameterizedTest
  @CsvSource({
    "Shop, keyjournal.ns1.Shop",
    "shop/eu, keyjournal.ns1.shop_2feu",
    "shop_2feu, keyjournal.ns1.shop_5f2feu",
    "é-1.*, keyjournal.ns1._c3_a9-1._2a"
  })
  void sanitisingLeavesTheKeyAsItIs(String name, String key) {
    assertThat(NamespaceVersion.keyOf(name)).isEqualTo(Key.of(key));
    assertThat(URLEncoder.encode(key, UTF_8)).isEqualTo(key);
  }

  @Test
  void theLongestNameFitsInAKey() {
    assertThat(NamespaceVersion.keyOf("/".repeat(64)).length()).isEqualTo(207);
    assertThatThrownBy(() -> NamespaceVersion.keyOf("x".repeat(65)))
        .hasMessageContaining("1 to 64 bytes");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "a b", "a:b", "a\r\nflush_all", "a\u00a0b"})
  void refusesANameThatCannotBeInAKey(String name) {
    assertThatThrownBy(() -> NamespaceVersion.keyOf(name)).isInstanceOf(BadInputException.class);
  }

  @ParameterizedTest
  @CsvSource({
    "keyjournal.ns1.Shop, 00ff00ff00ff00ff, true",
    "app:keyjournal.ns1.Shop, 00ff00ff00ff00ff, true",
    "namespace:shop, 8812345678901, true",
    "app:namespace:shop, -8812345678901, true",
    "namespace:shop, '999999999 ', true",
    "k8s:namespace:shop, {}, false",
    "namespace:shop:visits, 42, false",
    "visits, 8812345678901, false"
  })
  void knowsAVersionFromOtherItems(String key, String value, boolean isVersion) {
    byte[] buffer = ("<" + value + ">").getBytes(UTF_8);
    assertThat(NamespaceVersion.is(key.getBytes(UTF_8), buffer, 1, buffer.length - 2))
        .isEqualTo(isVersion);
  }
}
