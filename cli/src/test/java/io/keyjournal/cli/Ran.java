package io.keyjournal.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.keyjournal.cli.terminal.Terminal;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.stream.Stream;

/** A command that has run, with what it printed. */
record Ran(int status, String out, String err) {

  static Ran keyjournal(Object... arguments) {
    return with(Map.of(), "", arguments);
  }

  static Ran with(Map<String, String> environment, String input, Object... arguments) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    ByteArrayOutputStream err = new ByteArrayOutputStream();
    Terminal terminal =
        new Terminal(
            new ByteArrayInputStream(input.getBytes(UTF_8)), out, err, environment, stop -> {});
    int status =
        Cli.run(terminal, Stream.of(arguments).map(Object::toString).toArray(String[]::new));
    return new Ran(status, out.toString(UTF_8), err.toString(UTF_8));
  }

  Ran exits(int expected) {
    assertThat(status).as("%s%s", out, err).isEqualTo(expected);
    return this;
  }

  /** Checks for a failure that is told in one line, which names its cause. */
  void fails(int expected, String cause) {
    exits(expected);
    assertThat(err.lines())
        .singleElement()
        .asString()
        .startsWith("keyjournal: ")
        .contains(cause)
        .doesNotContain("Exception");
  }

  JsonNode json() {
    assertThat(out.lines()).hasSize(1);
    try {
      return new ObjectMapper().readTree(out);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  long number(String field) {
    return json().required(field).asLong();
  }
}
