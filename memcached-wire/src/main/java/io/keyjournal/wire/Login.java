package io.keyjournal.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.keyjournal.core.operation.BadInputException;
import io.keyjournal.core.operation.Causes;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;

/** A user of a memcached that was started with a password file ({@code -Y}). */
public record Login(String user, String password) {
  private static final int MAX_FILE_BYTES = 1 << 16;

  public Login {
    if (!user.matches("\\S+") || !password.matches("\\S+")) {
      throw new BadInputException("a memcached user and password must not be empty or hold spaces");
    }
  }

  /** Reads the first {@code user:password} line of a file like the one that {@code -Y} takes. */
  public static Login read(Path file) {
    String text;
    try (InputStream in = Files.newInputStream(file)) {
      text = new String(in.readNBytes(MAX_FILE_BYTES), UTF_8);
    } catch (IOException e) {
      throw new BadInputException(
          "cannot read the password file " + file + ": " + Causes.describe(e), e);
    }
    return text.replace("\uFEFF", "")
        .lines()
        .map(String::strip)
        .filter(line -> !line.startsWith("#") && line.contains(":"))
        .map(line -> line.split(":", 2))
        .map(parts -> new Login(parts[0], parts[1]))
        .findFirst()
        .orElseThrow(
            () ->
                new BadInputException("the password file " + file + " has no USER:PASSWORD line"));
  }

  @Override
  public String toString() {
    return user + ":***";
  }
}
