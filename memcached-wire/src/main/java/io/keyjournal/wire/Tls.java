package io.keyjournal.wire;

import java.nio.file.Path;
import java.util.Optional;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLParameters;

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

  /** Trusts the JVM's authorities, and shows no certificate. */
  public static final Tls SYSTEM =
      new Tls(Optional.empty(), Optional.empty(), Optional.empty(), Optional.empty());

  /** For one connection to this server. */
  public SSLEngine engine(String host, int port) {
    SSLEngine engine =
        Pem.context(ca, certificate, key).createSSLEngine(serverName.orElse(host), port);
    engine.setUseClientMode(true);
    SSLParameters parameters = engine.getSSLParameters();
    parameters.setEndpointIdentificationAlgorithm("HTTPS");
    engine.setSSLParameters(parameters);
    return engine;
  }
}
