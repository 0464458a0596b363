package io.keyjournal.cli.doctor;

import io.keyjournal.wire.ServerDiagnosis;
import java.util.Locale;

/**
 * One fact about a site.
 *
 * @param subject a server, Kafka, the store or the service
 * @param level {@code ok}, {@code warning} or {@code problem}
 */
record Finding(String subject, String topic, String level, String message) {
  static Finding of(String subject, String topic, ServerDiagnosis.Level level, String message) {
    return new Finding(subject, topic, word(level), message);
  }

  static Finding of(ServerDiagnosis.Finding found) {
    return of(found.server().name(), word(found.topic()), found.level(), found.message());
  }

  boolean is(ServerDiagnosis.Level wanted) {
    return level.equals(word(wanted));
  }

  static String word(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
