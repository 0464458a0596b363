package io.keyjournal.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.net.InetSocketAddress;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ServerDirectoryTest {
  private static final Server A = Server.parse("a");
  private static final Server B = Server.parse("b");

  private final Map<String, String> hosts =
      new HashMap<>(Map.of("a", "127.0.0.2", "b", "127.0.0.3"));
  private Instant now = Instant.EPOCH;
  private final ServerDirectory directory =
      new ServerDirectory(
          List.of(A, B), Map.of(Server.parse("proxy:1"), B), this::addresses, () -> now);

  private List<InetSocketAddress> addresses(Server server) {
    String host = hosts.getOrDefault(server.host(), server.host());
    return List.of(InetSocketAddress.createUnresolved(host, server.port()));
  }

  @Test
  void findsAServerByNameAliasOrAddress() {
    assertThat(directory.find("a:11211")).contains(A);
    assertThat(directory.find("proxy:1")).contains(B);
    assertThat(directory.find("127.0.0.2:11211")).contains(A);
    assertThat(directory.find("127.0.0.2:11212")).isEmpty();
    assertThat(directory.find("")).isEmpty();
  }

  @Test
  void anOldAddressStaysAServersOwnUntilAnotherTakesIt() {
    assertThat(directory.find("127.0.0.2")).contains(A);
    hosts.put("a", "127.0.0.4");
    now = now.plusSeconds(60);
    assertThat(directory.find("127.0.0.4")).contains(A);
    assertThat(directory.find("127.0.0.2")).contains(A);
    hosts.put("b", "127.0.0.2");
    now = now.plusSeconds(60);
    assertThat(directory.find("127.0.0.2")).contains(B);
  }

  @Test
  void refusesAnAliasOfNoServer() {
    assertThatThrownBy(() -> new ServerDirectory(List.of(A), Map.of(Server.parse("x"), B)))
        .hasMessageContaining("b:11211, which is not a listed server");
  }
}
