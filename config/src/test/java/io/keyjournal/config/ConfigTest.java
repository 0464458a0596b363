package io.keyjournal.config;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.keyjournal.core.KeyFilter;
import io.keyjournal.core.Server;
import io.keyjournal.core.operation.BadInputException;
import io.keyjournal.embedded.ChildProcess;
import io.keyjournal.journal.JournalConfig;
import io.keyjournal.testkit.Jvm;
import io.keyjournal.wire.Login;
import io.keyjournal.wire.Tls;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ConfigTest {
  private static final String TOKEN = "0123456789abcdef-secret";

  @TempDir private Path directory;

  private static Config ofVariables(Map<String, String> environment) {
    return Config.load(Optional.empty(), environment, List.of());
  }

  private Path write(String name, String text) throws IOException {
    return Files.writeString(directory.resolve(name), text);
  }

  private Config ofFile(String yaml) throws IOException {
    return Config.load(Optional.of(write("keyjournal.yaml", yaml)), Map.of(), List.of());
  }

  @Test
  void flagsOverrideVariablesWhichOverrideTheFile() throws IOException {
    Path file =
        write(
            "keyjournal.yaml",
            """
            pool: no
            servers: [a, "b:2"]
            aliases: {"10.0.0.1:11211": a}
            http: {port: 1, host: localhost}
            kafka:
              port: 1
              brokers: [k1:9092, k2:9092]
              client: {security.protocol: SASL_SSL, sasl.mechanism: PLAIN}
            guard.match: file:*
            """);
    Config config =
        Config.load(
            Optional.empty(),
            Map.of(
                "KEYJOURNAL_CONFIG", file.toString(),
                "KEYJOURNAL_HTTP_PORT", "2",
                "KEYJOURNAL_KAFKA_PORT", "2",
                "KEYJOURNAL_GUARD_EXCLUDE", "x:*, y:*",
                "KEYJOURNAL_KAFKA_CLIENT_SASL_MECHANISM", "SCRAM-SHA-512"),
            List.of(
                new Flag("http.port", "3"),
                new Flag("guard.match", "a,b*"),
                new Flag("guard.match", "c*")));

    assertThat(config.pool().name()).isEqualTo("no");
    assertThat(config.directory().find("10.0.0.1")).contains(Server.parse("a"));
    assertThat(config.http().host()).isEqualTo("localhost");
    assertThat(config.kafka().embeddedPort()).isEqualTo(2);
    assertThat(config.http().port()).isEqualTo(3);
    assertThat(config.guard().keys())
        .isEqualTo(KeyFilter.parse(List.of("a,b*", "c*"), List.of("x:*", "y:*")));
    JournalConfig journal = config.journal().orElseThrow();
    assertThat(journal.kafka()).isEqualTo("k1:9092,k2:9092");
    assertThat(journal.clientSettings())
        .isEqualTo(Map.of("security.protocol", "SASL_SSL", "sasl.mechanism", "SCRAM-SHA-512"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          severs: a                          | 'severs' on line 1 of .* the nearest is servers
          port: 1                            | the nearest is http.port
          kafka: k:9092                      | the nearest is kafka.brokers
          guard: [a]                         | the nearest is guard.match
          `pool: a\\nhttp: {prot: 1}`        | 'http.prot' on line 2 .* the nearest is http.port
          retention: {keepLast: 3}           | the nearest is retention.keep-last
          http: {port: 70000}                | http.port on line 1 of .*: '70000' is not a whole number from 1 to 65535
          http: {port: [1, 2]}               | takes one value
          `pool: a\\npool: b`                | pool is given a second time on line 2
          writers: all                       | 'all' is not mixed or journaled
          reconcile: {every: 10}             | '10' is not a time such as 30s
          retention: {keep-for: 6M}          | '6M' is not a time such as 30s
          guard: {vault-file: /dev/null}     | guard.vault-file: /dev/null is empty
          index: {memory: 1MiB}              | of at least 32MiB
          servers: a:b:c                     | servers on line 1 .* 'a:b:c' is not a server
          aliases: a                         | each entry is written NAME=VALUE
          kafka: {brokers: k}                | kafka.brokers .* write HOST:PORT
          `guard:\\n  match: *:session`      | line 2 .* put quotes around
          `pool: a\\n\\tdata: b`             | line 2 .* not valid YAML
          schedules: {snapshot: 61 * * * *}  | schedules.snapshot .* not a cron expression
          schedules: {verify: 0 0 30 2 *}    | names no moment
          schedules: {zone: Mars/Olympus}    | schedules.zone .*Mars/Olympus
          tokens: {admin: short}             | 16 to 512
          tokens: {admin: ''}                | it is empty
          tokens: {admin-file: missing}      | cannot read missing: no such file
          http: {tls: {cert-file: a.pem}}    | are given together
          `- a`                              | must hold settings
          """)
  void namesWhatIsWrong(String yaml, String expected) {
    assertThatThrownBy(() -> ofFile(yaml.translateEscapes()))
        .isInstanceOf(BadInputException.class)
        .hasMessageFindingMatch(expected)
        .hasMessageNotContaining("\n");
  }

  @Test
  void namesAnUnknownVariableButNotThoseOfOthers() {
    assertThatThrownBy(() -> ofVariables(Map.of("KEYJOURNAL_TOKEN_ADMIN", TOKEN)))
        .hasMessage(
            "the variable KEYJOURNAL_TOKEN_ADMIN is not a setting; the nearest is KEYJOURNAL_TOKENS_ADMIN");

    assertThat(
            ofVariables(
                Map.of(
                    "KEYJOURNAL_JAVA_OPTS", "-Xmx1g",
                    "KEYJOURNAL_URL", "http://127.0.0.1:1",
                    "KEYJOURNAL_TOKEN", TOKEN,
                    "KEYJOURNAL_PORT", "tcp://10.0.0.1:8711",
                    "KEYJOURNAL_KAFKA_PORT", "tcp://10.0.0.2:9092",
                    "KEYJOURNAL_SINK_SERVICE_HOST", "10.0.0.3",
                    "KEYJOURNAL_SINK_SERVICE_PORT_HTTP", "8711",
                    "KEYJOURNAL_PORT_8711_TCP_ADDR", "10.0.0.1",
                    "KEYJOURNAL_STORE", "")))
        .isEqualTo(ofVariables(Map.of()));
  }

  @Test
  void readsAFileHoweverItWasSaved() throws IOException {
    String clean =
        "pool: shop\ndata: données\nservers: |\n  a  # the first\n\n  b:2\nhttp:\n  port: 80\n";
    Config expected = ofFile(clean);
    assertThat(expected.servers()).containsExactly(Server.parse("a"), Server.parse("b:2"));

    for (String text :
        List.of(
            clean.replace("\n", "\r\n"),
            "---\n# settings\n" + clean + "tokens:\n...\n",
            clean.replace(' ', '\u00A0'),
            clean.strip())) {
      for (Charset charset : List.of(UTF_8, StandardCharsets.UTF_16LE, StandardCharsets.UTF_16BE)) {
        Path file = Files.writeString(directory.resolve("saved.yaml"), "\uFEFF" + text, charset);
        assertThat(Config.load(Optional.of(file), Map.of(), List.of())).isEqualTo(expected);
      }
    }
    assertThat(ofFile("# nothing yet\n")).isEqualTo(ofVariables(Map.of()));
    assertThatThrownBy(() -> ofFile("#".repeat(2 << 20))).hasMessageContaining("1 MiB");
  }

  @Test
  void takesSecretsFromFilesAndPrintsNone() throws IOException {
    Config config =
        ofVariables(
            Map.of(
                "KEYJOURNAL_TOKENS_ADMIN_FILE",
                    write("tokens", "\uFEFF# ops\r\nann:" + TOKEN + "\r\n2" + TOKEN + "\r\n")
                        .toString(),
                "KEYJOURNAL_MEMCACHED_USERNAME", "shop",
                "KEYJOURNAL_MEMCACHED_PASSWORD_FILE", write("password", "#a,secret\n").toString(),
                "KEYJOURNAL_KAFKA_CLIENT_FILE",
                    write("client", "acks=1\nsasl.jaas.config=Login password=\"secret\";\n")
                        .toString(),
                "KEYJOURNAL_KAFKA_CLIENT_ACKS", "all",
                "KEYJOURNAL_KAFKA_BROKERS", "k:9092",
                "KEYJOURNAL_SCHEMA_REGISTRY", "https://me:secret@registry",
                "KEYJOURNAL_STORE", "jdbc:postgresql://db/kj?password=secret",
                "KEYJOURNAL_GUARD_VAULT", "jdbc:postgresql://db/kj?password=secret"));

    assertThat(config.tokens().admin())
        .containsExactly(
            new Tokens.Token("ann", new Secret(TOKEN)),
            new Tokens.Token("", new Secret("2" + TOKEN)));
    assertThat(config.memcached().login()).contains(new Login("shop", "#a,secret"));
    assertThat(config.kafka().client())
        .isEqualTo(Map.of("acks", "all", "sasl.jaas.config", "Login password=\"secret\";"));
    assertThat((config + " " + config.journal()).replace("(secret)", "").replace("secret=", ""))
        .doesNotContain("secret");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "tokens: {admin: hunter2}",
        "memcached: {password: *hunter2}",
        "memcached:\n  password: !hunter2",
        "memcached:\n  password: &hunter2",
        "memcached:\n  password: 'hunter2",
        "memcached:\n  password: hunter2: x",
        "schema-registry: https://me:hunter2 x@registry",
        "kafka: {client: hunter2}"
      })
  void anErrorQuotesNoSecret(String yaml) {
    assertThatThrownBy(() -> ofFile(yaml))
        .isInstanceOf(BadInputException.class)
        .hasMessageNotContaining("hunter2")
        .hasNoCause();
  }

  @Test
  void aPathMayStartAtHome() throws IOException {
    String home = System.getProperty("user.home");
    Config config = ofFile("data: ~/data\nstore: ~/backups");

    assertThat(config.data()).isEqualTo(Path.of(home, "data"));
    assertThat(config.store().location()).contains(new Secret(home + "/backups"));
  }

  @Test
  void aCertificateTurnsTlsToMemcachedOn() throws IOException {
    assertThat(ofFile("memcached.tls.ca-file: ca.pem").memcached().tls())
        .contains(
            new Tls(
                Optional.of(Path.of("ca.pem")),
                Optional.empty(),
                Optional.empty(),
                Optional.empty()));
    assertThat(ofFile("memcached.tls.enabled: true").memcached().tls()).contains(Tls.SYSTEM);
    assertThat(ofFile("").memcached().tls()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "30 2 * * *, 2030-01-10T12:00:00Z, 2030-01-11T01:30:00Z",
    "30 2 * * *, 2030-07-10T12:00:00Z, 2030-07-11T00:30:00Z",
    "30 2 * * *, 2030-03-30T12:00:00Z, 2030-03-31T01:30:00Z",
    "30 2 * * *, 2030-10-27T00:30:00Z, 2030-10-28T01:30:00Z",
    "30 2 * * *, 2030-03-31T01:10:00Z, 2030-03-31T01:30:00Z",
    "30 2 * * *, 2030-10-27T00:45:00Z, 2030-10-28T01:30:00Z",
    "30 2 * * *, 2030-10-27T01:10:00Z, 2030-10-28T01:30:00Z",
    "30 3 * * *, 2030-10-27T00:45:00Z, 2030-10-27T02:30:00Z",
    "*/15 * * * *, 2030-10-27T00:50:00Z, 2030-10-27T01:00:00Z",
    "0 0 * * SUN, 2030-01-10T12:00:00Z, 2030-01-12T23:00:00Z",
    "0 0 * * SUN-THU, 2030-01-10T12:00:00Z, 2030-01-12T23:00:00Z",
    "@hourly, 2030-01-10T12:00:00.5Z, 2030-01-10T13:00:00Z",
    "@hourly, 2030-10-27T00:00:00Z, 2030-10-27T01:00:00Z",
    "*/5 * * * * *, 2030-01-10T12:00:00Z, 2030-01-10T12:00:05Z"
  })
  void schedulesKeepLocalTimeAndRunOnceOnTheDaysThatClocksChange(
      String cron, Instant after, Instant next) {
    Config config =
        ofVariables(
            Map.of(
                "KEYJOURNAL_SCHEDULES_SNAPSHOT",
                cron,
                "KEYJOURNAL_SCHEDULES_ZONE",
                "Europe/Paris"));
    assertThat(config.schedules().snapshot().orElseThrow().next(after)).contains(next);
  }

  @Test
  void theManualListsEverySettingWithItsDefault() throws IOException {
    Matcher row =
        Pattern.compile("(?m)^\\| `([a-z0-9.-]+)`( †)? \\| (?:`([^`]*)`)?")
            .matcher(Files.readString(Path.of("../docs/configuration.md")));

    assertThat(
            row.results()
                .map(
                    r ->
                        List.of(r.group(1), r.group(2) != null, requireNonNullElse(r.group(3), ""))
                            .toString()))
        .containsExactlyInAnyOrderElementsOf(
            Stream.of(Setting.values())
                .map(s -> List.of(s.path, s.shape.hasFileTwin(), s.fallback).toString())
                .toList());
  }

  @Test
  void withoutAFileLoadsNoLibrary() {
    String loaded = ChildProcess.run(Jvm.command(List.of("-verbose:class"), Load.class, List.of()));

    assertThat(loaded.lines().filter(line -> line.contains("source: file:")))
        .hasSizeGreaterThan(10)
        .allSatisfy(line -> assertThat(line).contains("] io.keyjournal."));
  }

  static final class Load {
    private Load() {}

    public static void main(String[] arguments) {
      Config.load(
          Optional.empty(), Map.of(), List.of(new Flag("servers", "a"), new Flag("store", "b")));
    }
  }
}
