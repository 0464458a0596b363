package io.keyjournal.config;

import java.net.URI;
import java.net.URISyntaxException;
import java.util.Optional;

/** Reads a setting that is a web address, without ever quoting it, since it may hold a password. */
final class Urls {
  private Urls() {}

  @SuppressWarnings("UnusedException")
  static Optional<URI> read(Values values, Setting setting) {
    String text = values.text(setting);
    if (text.isEmpty()) {
      return Optional.empty();
    }
    String advice = "write http[s]://HOST[:PORT], with any user and password percent-encoded";
    try {
      URI url = new URI(text);
      if (url.getHost() == null || !text.matches("https?://.*")) {
        throw values.wrong(setting, advice);
      }
      return Optional.of(url);
    } catch (URISyntaxException e) {
      throw values.wrong(setting, advice);
    }
  }
}
