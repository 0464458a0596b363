package io.keyjournal.core;

import io.keyjournal.core.operation.BadInputException;

/** The name of a set of memcached servers, which keeps it apart from others on one Kafka. */
public record Pool(String name) {
  public static final Pool DEFAULT = new Pool("default");

  public Pool {
    if (!name.matches("[A-Za-z0-9_-]{1,64}")) {
      throw new BadInputException(
          "the pool name '" + name + "' must be 1 to 64 letters, digits, '-' or '_'");
    }
  }

  /** The Kafka name of one of this pool's topics or groups, such as {@code events}. */
  public String kafkaName(String purpose) {
    return "keyjournal." + name + "." + purpose;
  }

  @Override
  public String toString() {
    return name;
  }
}
