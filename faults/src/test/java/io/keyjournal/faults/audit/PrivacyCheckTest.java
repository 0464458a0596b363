package io.keyjournal.faults.audit;

import static org.assertj.core.api.Assertions.assertThat;

import io.keyjournal.faults.model.Promise;
import io.keyjournal.faults.model.Promise.Violation;
import io.keyjournal.faults.model.Version;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PrivacyCheckTest {
  @TempDir Path directory;

  @Test
  void aFileIsExposedUnlessItOrADirectoryAboveItIsPrivate() throws IOException {
    Path folder = Files.createDirectory(directory.resolve("store"));
    Path file = Files.createFile(folder.resolve("manifest.json"));
    Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-r--r--"));

    Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwx------"));
    assertThat(PrivacyCheck.checkFiles(folder)).isEmpty();
    Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwxr-xr-x"));
    assertThat(PrivacyCheck.checkFiles(folder)).hasSize(1);
  }

  @Test
  void aLogMayShowNoKeyAndNoValue() throws IOException {
    Files.writeString(directory.resolve("quiet.log"), "restored 3 items");
    Files.writeString(directory.resolve("key.log"), "no answer for session:b:12");
    Files.writeString(directory.resolve("value.log"), "cannot store " + Version.CANARY + "7");

    assertThat(PrivacyCheck.checkLogs(directory))
        .extracting(Violation::promise)
        .containsExactlyInAnyOrder(Promise.CLOSED_BY_DEFAULT, Promise.BYTES_ARE_BYTES);
  }
}
