package io.keyjournal.sink.store;

import io.keyjournal.schemas.Server;

/** A server that an operation had to leave out, and why. */
public record Unreachable(Server server, String reason) {}
