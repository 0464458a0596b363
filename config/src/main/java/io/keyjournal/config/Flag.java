package io.keyjournal.config;

/**
 * A setting given on the command line. Repeat it for a list; write {@code NAME=VALUE} for a map.
 *
 * @param path the setting's path in the file, such as {@code http.port}
 * @param oneEntry whether the value is one entry of a list or a map, even if it holds commas
 */
public record Flag(String path, String value, boolean oneEntry) {
  public Flag(String path, String value) {
    this(path, value, true);
  }

  /** Leaves out the value, which may be a secret. */
  @Override
  public String toString() {
    return path;
  }
}
