package io.keyjournal.api;

/** How many events Kafka has acknowledged. */
public record Accepted(int accepted) {}
