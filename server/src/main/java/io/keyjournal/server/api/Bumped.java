package io.keyjournal.server.api;

import java.util.List;

/** A namespace whose items are invalid on every server that answered. */
public record Bumped(String namespace, List<UnreachableServer> unreachable, boolean partial) {}
