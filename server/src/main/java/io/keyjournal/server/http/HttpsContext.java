package io.keyjournal.server.http;

import io.keyjournal.schemas.operation.BadInputException;
import io.keyjournal.schemas.operation.Causes;
import io.keyjournal.server.config.TlsFiles;
import java.nio.file.Path;
import javax.net.ssl.SSLContext;
import nl.altindag.ssl.SSLFactory;
import nl.altindag.ssl.pem.util.PemUtils;

/** Reads the PEM files for HTTPS, which serve both this node's listener and its calls to others. */
final class HttpsContext {
  private HttpsContext() {}

  static SSLContext of(TlsFiles files) {
    Path cert = files.cert().orElseThrow();
    Path key = files.key().orElseThrow();
    SSLFactory.Builder tls = SSLFactory.builder();
    try {
      tls.withIdentityMaterial(PemUtils.loadIdentityMaterial(cert, key));
    } catch (RuntimeException e) {
      throw unreadable("the certificate " + cert + " with the key " + key, e);
    }
    if (files.ca().isEmpty()) {
      return tls.withDefaultTrustMaterial().build().getSslContext();
    }
    Path ca = files.ca().get();
    try {
      return tls.withTrustMaterial(PemUtils.loadTrustMaterial(ca)).build().getSslContext();
    } catch (RuntimeException e) {
      throw unreadable("the authorities in " + ca, e);
    }
  }

  private static BadInputException unreadable(String what, RuntimeException cause) {
    return new BadInputException(
        "http.tls: cannot read " + what + " as PEM: " + Causes.describe(cause), cause);
  }
}
