package io.keyjournal.api;

import com.ethlo.time.ITU;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.exc.MismatchedInputException;
import java.io.IOException;
import java.time.DateTimeException;
import java.time.Instant;

/** Reads times strictly. Jackson would take a number or nothing at all, and so widen a purge. */
final class Rfc3339 extends JsonDeserializer<Instant> {
  @Override
  public Instant deserialize(JsonParser parser, DeserializationContext context) throws IOException {
    try {
      return ITU.parseDateTime(parser.getText()).toInstant();
    } catch (DateTimeException e) {
      throw MismatchedInputException.from(parser, Instant.class, "not a time").withCause(e);
    }
  }
}
