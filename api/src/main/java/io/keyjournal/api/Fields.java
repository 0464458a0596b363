package io.keyjournal.api;

import io.keyjournal.core.operation.BadInputException;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Checks the fields of a request, where JSON may leave any of them out. */
final class Fields {
  private static final int MAX_ENTRIES = 1000;

  private Fields() {}

  static <T> List<T> list(String field, @Nullable List<T> given) {
    return given == null ? List.of() : List.copyOf(checked(field, given));
  }

  static Map<String, String> map(String field, @Nullable Map<String, String> given) {
    if (given == null) {
      return Map.of();
    }
    checked(field, given.values());
    return Collections.unmodifiableMap(new LinkedHashMap<>(given));
  }

  private static <T> Collection<T> checked(String field, Collection<T> entries) {
    if (entries.size() > MAX_ENTRIES || entries.stream().anyMatch(Objects::isNull)) {
      throw new BadInputException("'%s' holds up to %d strings".formatted(field, MAX_ENTRIES));
    }
    return entries;
  }

  static void notNegative(String field, long value) {
    if (value < 0) {
      throw new BadInputException("'" + field + "' cannot be negative");
    }
  }
}
