package io.keyjournal.api;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.exc.InvalidTypeIdException;
import com.fasterxml.jackson.databind.exc.MismatchedInputException;
import com.fasterxml.jackson.databind.exc.UnrecognizedPropertyException;
import com.fasterxml.jackson.databind.exc.ValueInstantiationException;
import io.keyjournal.core.operation.KeyJournalException;
import java.io.IOException;
import java.time.Instant;
import java.util.Arrays;
import java.util.Collection;
import java.util.stream.Collectors;

/** Says what is wrong with a JSON text in the API's words rather than in Java's. */
final class JsonErrors {
  private JsonErrors() {}

  static String describe(IOException failure) {
    if (failure instanceof UnrecognizedPropertyException unknown) {
      return "'%s' is not a field; there are %s"
          .formatted(
              path(unknown),
              unknown.getKnownPropertyIds().stream().map(Object::toString).sorted().toList());
    }
    if (failure instanceof InvalidTypeIdException wrong) {
      JsonSubTypes types = wrong.getBaseType().getRawClass().getAnnotation(JsonSubTypes.class);
      return "'type' must be one of "
          + Arrays.stream(types.value()).map(JsonSubTypes.Type::name).toList();
    }
    if (failure.getCause() instanceof JsonParseException syntax) {
      return describe(syntax);
    }
    if (failure instanceof JsonMappingException mapping) {
      String where = mapping.getPath().isEmpty() ? "the body" : "'" + path(mapping) + "'";
      if (mapping instanceof MismatchedInputException wrong && wrong.getTargetType() != null) {
        return where + " must be " + kind(wrong.getTargetType());
      }
      // A bad glob, id or server names itself.
      boolean placed =
          mapping instanceof ValueInstantiationException && !mapping.getPath().isEmpty();
      return mapping.getCause() instanceof KeyJournalException ours
          ? (placed ? where + ": " : "") + ours.getMessage()
          : where + " is malformed or out of range";
    }
    if (failure instanceof JsonProcessingException syntax && syntax.getLocation() != null) {
      JsonLocation at = syntax.getLocation();
      return "the body is not valid JSON, or repeats a field, at line %d, column %d"
          .formatted(at.getLineNr(), at.getColumnNr());
    }
    return "the body is not valid JSON";
  }

  private static String path(JsonMappingException failure) {
    return failure.getPath().stream()
        .map(at -> at.getFieldName() == null ? "[" + at.getIndex() + "]" : "." + at.getFieldName())
        .collect(Collectors.joining())
        .replaceFirst("^\\.", "");
  }

  private static String kind(Class<?> type) {
    if (type.isEnum()) {
      return "one of " + ApiJson.text(type.getEnumConstants());
    }
    if (type.isArray() || Collection.class.isAssignableFrom(type)) {
      return "an array";
    }
    if (type == boolean.class || type == Boolean.class) {
      return "true or false";
    }
    if (type.isPrimitive() || Number.class.isAssignableFrom(type)) {
      return "a whole number";
    }
    if (type == Instant.class) {
      return "a time such as 2030-01-31T12:00:00Z";
    }
    return type == String.class ? "a string" : "one object";
  }
}
