package io.keyjournal.server.config;

/**
 * A setting given on the command line. Repeat it for a list; write {@code NAME=VALUE} for a map.
 *
 * @param path the setting's path in the file, such as {@code http.port}
 */
public record Flag(String path, String value) {
  /** Leaves out the value, which may be a secret. */
  @Override
  public String toString() {
    return path;
  }
}
