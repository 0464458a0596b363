package io.keyjournal.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.keyjournal.core.operation.BadInputException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ServerListTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "a:11211,b.example:11212,[::1]:11211,/run/m.sock",
        "a b.example:11212 [::1] unix:/run/m.sock",
        " a , b.example:11212,\t[::1]:11211, /run/m.sock,",
        "\uFEFF# pool\r\na\r\n\r\nb.example:11212 # old, c:1\r\n[::1]\r\n/run/m.sock\r\na:11211\r\n",
        "# pool\ra\rb.example:11212\r[::1]\r/run/m.sock",
      })
  void readsAListAsPeopleKeepIt(String list) {
    assertThat(ServerList.parse(list))
        .map(Server::name)
        .containsExactly("a:11211", "b.example:11212", "[::1]:11211", "/run/m.sock");
  }

  @ParameterizedTest
  @ValueSource(strings = {"b:", "b:0", "b:65536", "b:x", "::1", "11211", "b:1:2", "tcp://b:1"})
  void namesTheEntryThatIsNoServer(String entry) {
    assertThatThrownBy(() -> ServerList.parse("a:1, " + entry))
        .isInstanceOf(BadInputException.class)
        .hasMessageStartingWith("'" + entry + "' is not a server");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", " , ", "# a:1"})
  void refusesAnEmptyList(String list) {
    assertThatThrownBy(() -> ServerList.parse(list)).hasMessageContaining("no server");
  }
}
