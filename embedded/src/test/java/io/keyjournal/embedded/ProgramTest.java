package io.keyjournal.embedded;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ProgramTest {
  @Test
  void anUnpackedAlternativeGetsItsPlainName(@TempDir Path programs) throws IOException {
    Path bin = Files.createDirectories(programs.resolve("example-openbsd/bin"));
    Path alternative = Files.createFile(bin.resolve("keyjournal-example.openbsd"));
    Files.setPosixFilePermissions(alternative, PosixFilePermissions.fromString("rwx------"));

    String usual = System.setProperty("keyjournal.programs", programs.toString());
    try {
      for (int run = 0; run < 2; run++) {
        Path found = Program.find("keyjournal-example", "example-openbsd").executable();
        assertThat(found).isEqualTo(bin.resolve("keyjournal-example"));
        assertThat(found.toRealPath()).isEqualTo(alternative.toRealPath());
      }
    } finally {
      System.setProperty("keyjournal.programs", usual);
    }
  }
}
