package io.keyjournal.cli.command;

import static org.assertj.core.api.Assertions.assertThat;

import io.keyjournal.cli.terminal.Terminal;
import io.keyjournal.core.Glob;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

class ConfigOptionsTest {
  static final class Guarding {
    @Mixin ConfigOptions config = new ConfigOptions();

    @ConfigOptions.Setting("guard.match")
    @Option(names = "--guard")
    List<String> guard = new ArrayList<>();
  }

  @Test
  void eachValueOfARepeatedOptionIsOneEntryOfItsSetting() {
    Guarding command = CommandLine.populateCommand(new Guarding(), "--guard=a,b*", "--guard=c*");
    OutputStream nowhere = OutputStream.nullOutputStream();
    Terminal terminal =
        new Terminal(InputStream.nullInputStream(), nowhere, nowhere, Map.of(), stop -> {});

    assertThat(command.config.load(terminal).guard().keys().match())
        .containsExactly(Glob.parse("a,b*"), Glob.parse("c*"));
  }
}
