package io.keyjournal.wire;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.keyjournal.schemas.operation.BadInputException;
import io.keyjournal.schemas.operation.Causes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.Optional;
import java.util.regex.Pattern;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.TrustManager;
import nl.altindag.ssl.pem.util.PemUtils;

/**
 * TLS to memcached, from PEM files. The server's certificate and name are always checked. The files
 * are read at each connect, so renewed ones need no restart.
 *
 * @param ca the authorities to trust; the JVM's own if empty
 * @param certificate our certificate, for servers that ask for one
 * @param key its private key; if empty, it is in the certificate's file
 * @param serverName the name that certificates must carry, if not the host of each server
 */
public record Tls(
    Optional<Path> ca,
    Optional<Path> certificate,
    Optional<Path> key,
    Optional<String> serverName) {

  /** OpenSSL writes this before an elliptic key, and the PEM reader refuses it. */
  private static final Pattern CURVE =
      Pattern.compile("-----BEGIN EC PARAMETERS-----[^-]*-----END EC PARAMETERS-----");

  /** Trusts the JVM's authorities, and shows no certificate. */
  public static final Tls SYSTEM =
      new Tls(Optional.empty(), Optional.empty(), Optional.empty(), Optional.empty());

  public Tls {
    if (key.isPresent() && certificate.isEmpty()) {
      throw new BadInputException("a TLS key for memcached needs its certificate");
    }
  }

  public static Tls trusting(Path ca) {
    return new Tls(Optional.of(ca), Optional.empty(), Optional.empty(), Optional.empty());
  }

  public Tls withCertificate(Path certificate, Path key) {
    return new Tls(ca, Optional.of(certificate), Optional.of(key), serverName);
  }

  public Tls withServerName(String name) {
    return new Tls(ca, certificate, key, Optional.of(name));
  }

  SSLEngine engine(String host, int port) throws GeneralSecurityException {
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(
        certificate.map(this::identity).orElse(null), ca.map(Tls::trust).orElse(null), null);
    SSLEngine engine = context.createSSLEngine(serverName.orElse(host), port);
    engine.setUseClientMode(true);
    SSLParameters parameters = engine.getSSLParameters();
    parameters.setEndpointIdentificationAlgorithm("HTTPS");
    engine.setSSLParameters(parameters);
    return engine;
  }

  private KeyManager[] identity(Path chain) {
    Path secret = key.orElse(chain);
    try {
      String keyText = CURVE.matcher(Files.readString(secret, ISO_8859_1)).replaceAll("");
      String chainText = CURVE.matcher(Files.readString(chain, ISO_8859_1)).replaceAll("");
      return new KeyManager[] {PemUtils.parseIdentityMaterial(chainText, keyText, null)};
    } catch (IOException | RuntimeException e) {
      throw unreadable("certificate " + chain + " with the key " + secret, e);
    }
  }

  private static TrustManager[] trust(Path authorities) {
    try {
      return new TrustManager[] {PemUtils.loadTrustMaterial(authorities)};
    } catch (RuntimeException e) {
      throw unreadable("authorities in " + authorities, e);
    }
  }

  private static BadInputException unreadable(String what, Exception cause) {
    return new BadInputException(
        "cannot read the TLS " + what + " as PEM: " + Causes.describe(cause), cause);
  }
}
