package io.keyjournal.config;

import java.util.Optional;

/**
 * Where a service listens.
 *
 * @param advertisedHost the name by which other nodes reach this one
 * @param tls HTTPS is on when this has a certificate
 */
public record HttpSettings(String host, int port, Optional<String> advertisedHost, TlsFiles tls) {
  static HttpSettings read(Values values) {
    return new HttpSettings(
        values.text(Setting.HTTP_HOST),
        values.integer(Setting.HTTP_PORT, 1, 65_535),
        values.optional(Setting.HTTP_ADVERTISED_HOST),
        TlsFiles.read(values, Setting.HTTP_CERT, Setting.HTTP_KEY, Setting.HTTP_CA));
  }

  public boolean isHttps() {
    return tls.cert().isPresent();
  }
}
