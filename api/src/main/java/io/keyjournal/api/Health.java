package io.keyjournal.api;

/** The answer of a probe that passes. */
public record Health(String status) {}
