package io.keyjournal.config;

import io.keyjournal.core.operation.BadInputException;
import java.nio.file.Path;
import java.util.Optional;

/**
 * The PEM files of one end of a TLS connection.
 *
 * @param cert this end's certificate chain, given together with its key
 * @param ca the authorities to trust, in place of the JDK's
 */
public record TlsFiles(Optional<Path> cert, Optional<Path> key, Optional<Path> ca) {
  static TlsFiles read(Values values, Setting cert, Setting key, Setting ca) {
    TlsFiles files = new TlsFiles(values.path(cert), values.path(key), values.path(ca));
    if (files.cert.isPresent() != files.key.isPresent()) {
      throw new BadInputException(cert.path + " and " + key.path + " are given together");
    }
    return files;
  }
}
