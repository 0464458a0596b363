package io.keyjournal.api;

/** How many entries match. A key on two servers counts twice. */
public record Count(long count) {}
