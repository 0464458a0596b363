package io.keyjournal.http;

import io.keyjournal.api.client.ApiResponse;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import org.eclipse.jetty.http.MimeTypes;
import org.jspecify.annotations.Nullable;

/** The console's files, each read from the class path once and shared by all who fetch it. */
final class ConsoleFiles {
  private static final Pattern FILE = Pattern.compile("(/[\\w-]+){1,8}\\.(html|css|js|svg)");
  private static final Map<String, ApiResponse> READ = new ConcurrentHashMap<>();

  private ConsoleFiles() {}

  static Optional<ApiResponse> find(String path) {
    return Optional.of(path.equals("/") ? "/index.html" : path)
        .filter(FILE.asMatchPredicate())
        .map(file -> READ.computeIfAbsent(file, ConsoleFiles::read));
  }

  private static @Nullable ApiResponse read(String file) {
    try (InputStream in = ConsoleFiles.class.getResourceAsStream("/console" + file)) {
      return in == null
          ? null
          : ApiResponse.of(MimeTypes.DEFAULTS.getMimeByExtension(file), in.readAllBytes());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
