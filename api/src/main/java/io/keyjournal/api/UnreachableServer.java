package io.keyjournal.api;

/** A server that did not answer, and why. */
public record UnreachableServer(String server, String reason) {}
