package io.keyjournal.vault;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.keyjournal.core.operation.KeyJournalException;

/** The vault's small structures as text columns. The tables' version is their version too. */
final class JsonColumn {
  private static final ObjectMapper MAPPER = new ObjectMapper();

  private JsonColumn() {}

  static String write(Object value) {
    try {
      return MAPPER.writeValueAsString(value);
    } catch (JsonProcessingException e) {
      throw new IllegalStateException(e);
    }
  }

  static <T> T read(String text, Class<T> type) {
    try {
      return MAPPER.readValue(text, type);
    } catch (JsonProcessingException e) {
      throw new KeyJournalException("a row of the vault was altered: it holds malformed JSON", e);
    }
  }
}
