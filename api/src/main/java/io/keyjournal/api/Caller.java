package io.keyjournal.api;

import org.jspecify.annotations.Nullable;

/**
 * Who the service takes the caller for.
 *
 * @param role {@code read}, {@code app} or {@code admin}
 * @param name the token's holder, if it has one
 * @param tokens whether the service asks for tokens at all
 */
public record Caller(String role, @Nullable String name, boolean tokens, String pool) {}
