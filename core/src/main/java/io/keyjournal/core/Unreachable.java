package io.keyjournal.core;

/** A server that did not answer, and why in one line. */
public record Unreachable(Server server, String reason) {}
