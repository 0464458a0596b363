package io.keyjournal.server;

import static io.keyjournal.server.Api.eventually;
import static io.keyjournal.server.SharedService.numbered;
import static io.keyjournal.server.SharedService.store;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.keyjournal.core.NamespaceVersion;
import java.net.URLEncoder;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Base64;
import java.util.List;
import org.junit.jupiter.api.Test;

class KeysTest {
  private final SharedService site = SharedService.get();
  private final Api api = site.api();

  private Api.Answer post(String fields) {
    return api.post("/v1/events", "[{'server':'" + site.one().address() + "'," + fields + "}]");
  }

  @Test
  void listsPostedKeysInOrderAPageAtATime() {
    List<String> keys = numbered("page:", 250);
    store(api, site.one(), keys.subList(0, 100));
    store(api, site.two(), keys.subList(100, 250));
    api.awaitCount("match=page:*", 250);

    assertThat(api.keys("match=page:*&limit=70")).isEqualTo(keys);
    assertThat(api.keys("match=page:*&server=" + site.two().address()))
        .isEqualTo(keys.subList(100, 250));
    assertThat(api.keys("match=page:0000?&match=page:00249&exclude=*0&state=&cursor=")).hasSize(10);
    assertThat(api.get("/v1/keys?match=page:*").ok().get("keys")).hasSize(100);
  }

  @Test
  void keepsOddKeysDistinctAndIntact() {
    List<String> keys =
        List.of("odd:<b>x</b>", "odd:a%2Bb", "odd:a*b", "odd:a+b", "odd:clé", "odd:x/y#z");
    store(api, site.one(), keys);
    api.awaitCount("match=odd:*", keys.size());

    assertThat(api.keys("match=odd:*")).isEqualTo(keys);
    for (String key : keys) {
      String query = "?key=" + URLEncoder.encode(key, UTF_8);
      assertThat(api.get("/v1/key" + query).ok().get("key").asText()).isEqualTo(key);
      assertThat(api.get("/v1/locate" + query).ok().at("/found/0/size").asInt())
          .isEqualTo(("value of " + key).getBytes(UTF_8).length);
    }
    assertThat(api.get("/v1/key?key=odd:a+b").ok().get("key").asText()).isEqualTo("odd:a+b");
    assertThat(api.keys("match=odd:a%5C*b")).containsExactly("odd:a*b");
  }

  @Test
  void givesAKeyThatIsNotUtf8InBase64() {
    String base64 = Base64.getEncoder().encodeToString(new byte[] {'b', 'i', 'n', ':', -1, -2});
    post("'op':'set','ttl':0,'keyBase64':'" + base64 + "'").ok();
    api.awaitCount("match=bin:*", 1);

    JsonNode entry = api.get("/v1/key?key=bin:%FF%FE").ok();
    assertThat(entry.has("key")).isFalse();
    assertThat(entry.get("keyBase64").asText()).isEqualTo(base64);
    assertThat(entry.get("expiresAt").isNull()).isTrue();
    assertThat(api.get("/v1/key?keyBase64=" + base64).ok()).isEqualTo(entry);
  }

  @Test
  void readsTtlsAsMemcachedDoes() {
    Instant far = Instant.now().plus(45, ChronoUnit.DAYS).truncatedTo(ChronoUnit.SECONDS);
    for (String key : List.of("far", "old", "negative", "deleted", "touched")) {
      post("'op':'set','ttl':60,'size':5,'source':'shop','key':'ttl:" + key + "'").ok();
    }
    post("'op':'set','key':'ttl:far','ttl':" + far.getEpochSecond()).ok();
    post("'op':'set','key':'ttl:old','ttl':2592001").ok();
    post("'op':'touch','key':'ttl:negative','ttl':-1").ok();
    post("'op':'touch','key':'ttl:touched','ttl':0").ok();
    post("'op':'delete','key':'ttl:deleted'").ok();

    eventually()
        .untilAsserted(
            () -> {
              assertThat(api.keys("match=ttl:*")).containsExactly("ttl:far", "ttl:touched");
              assertThat(api.get("/v1/key?key=ttl:touched").ok().get("expiresAt").isNull())
                  .isTrue();
            });
    assertThat(api.get("/v1/key?key=ttl:far").ok().get("expiresAt").asText())
        .isEqualTo(far.toString());
    assertThat(api.keys("match=ttl:*&source=shop")).containsExactly("ttl:touched");
    assertThat(api.keys("match=ttl:*&writtenAfter=2999-01-01T00:00:00+01:00")).isEmpty();
    assertThat(api.keys("match=ttl:*&state=lost")).isEmpty();
    api.get("/v1/key?key=ttl:deleted").problem(404);
  }

  @Test
  void showsOneLevelOfThePrefixTree() {
    store(api, site.one(), List.of("tree:a:1", "tree:a:2", "tree:b:1", "tree:leaf"));
    eventually()
        .untilAsserted(
            () ->
                assertThat(api.get("/v1/prefixes?prefix=tree:").ok().at("/total/keys").asInt())
                    .isEqualTo(4));

    JsonNode level = api.get("/v1/prefixes?prefix=tree:").ok();
    assertThat(level.get("prefixes").findValuesAsText("prefix"))
        .containsExactly("tree:a:", "tree:b:");
    assertThat(level.get("prefixes").findValuesAsText("keys")).containsExactly("2", "1");
    assertThat(level.get("keys").findValuesAsText("key")).containsExactly("tree:leaf");
  }

  @Test
  void locatesEveryCopyOfAKey() {
    store(api, site.one(), List.of("twice"));
    store(api, site.two(), List.of("twice"));

    JsonNode location = api.get("/v1/locate?key=twice").ok();
    assertThat(location.findValuesAsText("server"))
        .containsExactly(site.one().address(), site.two().address());
    assertThat(location.at("/found/0/flags").asInt()).isEqualTo(7);
    assertThat(location.get("partial").asBoolean()).isFalse();
  }

  @Test
  void statsAndMetricsShowServersAndNameNoKeyInMetrics() {
    store(api, site.one(), numbered("counted:", 30));
    api.post("/v1/events", "[{'op':'set','key':'stray','server':'127.0.0.1:1','ttl':600}]").ok();

    eventually()
        .untilAsserted(
            () -> {
              JsonNode stats = api.get("/v1/stats").ok();
              assertThat(stats.get("prefixes").toString())
                  .contains("{\"prefix\":\"counted:\",\"keys\":30,");
              assertThat(stats.at("/unknownServers/0/server").asText()).isEqualTo("127.0.0.1:1");
              assertThat(stats.at("/servers/0/memcached/headroom").asLong()).isPositive();
              assertThat(stats.get("partial").asBoolean()).isFalse();
            });
    assertThat(api.get("/metrics").text())
        .containsPattern(
            "keyjournal_keys\\{pool=\"[^\"]+\",server=\"" + site.one().address() + "\"} [1-9]")
        .containsPattern("keyjournal_lost_keys_total\\{cause=\"evicted\",.*} 0")
        .containsPattern("keyjournal_http_requests_seconds_count\\{.*route=\"/v1/stats\"")
        .doesNotContain("counted:");
  }

  @Test
  void bumpingANamespaceDeletesItsVersionEverywhere() {
    String version = NamespaceVersion.keyOf("shop/eu").toString();
    store(api, site.one(), List.of(version));
    store(api, site.two(), List.of(version));
    api.awaitCount("match=" + version, 2);

    assertThat(api.post("/v1/namespaces/bump?name=shop%2Feu", "").ok().get("partial").asBoolean())
        .isFalse();

    assertThat(api.get("/v1/locate?key=" + version).ok().get("found")).isEmpty();
    api.awaitCount("match=" + version, 0);
  }
}
