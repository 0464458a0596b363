package io.keyjournal.server.api;

/** How many events Kafka has acknowledged. */
public record Accepted(int accepted) {}
