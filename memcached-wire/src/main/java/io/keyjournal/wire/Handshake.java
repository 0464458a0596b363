package io.keyjournal.wire;

import io.keyjournal.core.Server;
import io.keyjournal.core.operation.Causes;
import io.keyjournal.core.operation.UnavailableException;
import java.io.IOException;
import java.net.ProtocolException;
import java.net.SocketTimeoutException;
import java.security.cert.CertificateException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Connects and logs in, or says exactly why that cannot be done. */
final class Handshake {
  private static final Pattern VERSION = Pattern.compile("(\\d{1,4})\\.(\\d{1,4})\\.(\\d{1,4}).*");

  /** As long as a binary header, so that a binary server hangs up rather than wait for more. */
  private static final String GREETING = "version" + " ".repeat(15);

  private final Server server;
  private final ConnectionSettings settings;

  private Handshake(Server server, ConnectionSettings settings) {
    this.server = server;
    this.settings = settings;
  }

  static BufferedSocket open(Server server, ConnectionSettings settings) {
    return new Handshake(server, settings).open();
  }

  /** Whether a version is at least 1.6.{@code patch}. One of another form counts as recent. */
  static boolean isAtLeast(String version, int patch) {
    Matcher parts = VERSION.matcher(version);
    if (!parts.matches()) {
      return true;
    }
    long rank = 0;
    for (int part = 1; part <= 3; part++) {
      rank = rank * 10_000 + Integer.parseInt(parts.group(part));
    }
    return rank >= 1_0006_0000 + patch;
  }

  private BufferedSocket open() {
    BufferedSocket socket;
    try {
      socket = connect(settings);
    } catch (IOException e) {
      throw BufferedSocket.failure(server, e);
    }
    try {
      greet(socket);
      return socket;
    } catch (IOException e) {
      socket.close();
      throw explain(e)
          .<RuntimeException>map(problem -> new UnsupportedServerException(server, problem))
          .orElseGet(() -> BufferedSocket.failure(server, e));
    } catch (RuntimeException e) {
      socket.close();
      throw e;
    }
  }

  private BufferedSocket connect(ConnectionSettings how) throws IOException {
    return new BufferedSocket(server, SocketTransport.connect(server, how), how.timeout());
  }

  private void greet(BufferedSocket socket) throws IOException {
    ReplyLine reply = askVersion(socket);
    // The login is a set command, so a server that does not ask for it would store the password.
    if (reply.is("CLIENT_ERROR unauthenticated")) {
      logIn(socket);
      reply = askVersion(socket);
    }
    if (!reply.skip("VERSION ")) {
      throw reply.unexpected("version");
    }
    String version = reply.rest();
    // Before that, a delete by CAS never matches, so a restore could take nothing back.
    if (!isAtLeast(version, 13)) {
      throw new UnsupportedServerException(
          server,
          "is too old: it is "
              + version.replaceAll("[^\\d.].*", "")
              + ", and keyjournal needs 1.6.13 or later");
    }
  }

  /** A server at its limit says so in plain text, even if it speaks TLS. */
  private ReplyLine askVersion(BufferedSocket socket) throws IOException {
    ReplyLine reply = socket.ask(GREETING);
    if (reply.is("ERROR Too many open connections")) {
      throw new UnavailableException(
          "memcached at " + server + " is at its limit of connections (-c)");
    }
    return reply;
  }

  private void logIn(BufferedSocket socket) throws IOException {
    Login login =
        settings
            .login()
            .orElseThrow(
                () ->
                    new UnsupportedServerException(
                        server, "needs a password (it runs with -Y): give its password file"));
    String secret = login.user() + " " + login.password();
    if (!socket
        .ask("set login 0 0 " + RequestBuffer.bytes(secret).length + "\r\n" + secret)
        .is("STORED")) {
      throw new UnsupportedServerException(server, "refuses the user or the password");
    }
  }

  /** A server that wants another kind of connection just hangs up, so each kind is tried. */
  private Optional<String> explain(IOException failure) {
    if (failure instanceof ProtocolException) {
      return Optional.empty();
    }
    if (settings.tls().isPresent() && !isCertificateRefused(failure) && speaksPlainText()) {
      return Optional.of("does not speak TLS: start it with -Z, or turn TLS off");
    }
    if (failure instanceof SocketTimeoutException) {
      return Optional.empty();
    }
    if (isCertificateRefused(failure)) {
      return Optional.of("failed the TLS handshake: " + Causes.describe(failure));
    }
    if (speaksBinary()) {
      return Optional.of(
          "speaks only the binary protocol, which cannot list keys: it needs SASL (-S) or runs"
              + " with -B binary; a password file (-Y) works instead");
    }
    if (settings.tls().isPresent()) {
      return Optional.of(
          "ended the TLS handshake, perhaps for want of a client certificate that it trusts: "
              + Causes.describe(failure));
    }
    return speaksTls()
        ? Optional.of("needs TLS (it runs with -Z): turn TLS on for it")
        : Optional.empty();
  }

  private static boolean isCertificateRefused(IOException failure) {
    return failure.getCause() instanceof CertificateException;
  }

  /** Sends nothing secret. */
  private boolean speaksPlainText() {
    Duration brief = Collections.min(List.of(settings.timeout(), Duration.ofSeconds(1)));
    try (BufferedSocket socket = connect(ConnectionSettings.DEFAULT.withTimeout(brief))) {
      ReplyLine reply = askVersion(socket);
      return reply.startsWith("VERSION") || reply.isError();
    } catch (IOException no) {
      return false;
    }
  }

  private boolean speaksBinary() {
    try (BufferedSocket socket = connect(settings)) {
      BinaryProtocol.version(socket);
      return true;
    } catch (IOException no) {
      return false;
    }
  }

  private boolean speaksTls() {
    try (BufferedSocket socket = connect(settings.withTls(Tls.SYSTEM))) {
      askVersion(socket);
      return true;
    } catch (IOException e) {
      return isCertificateRefused(e);
    }
  }
}
