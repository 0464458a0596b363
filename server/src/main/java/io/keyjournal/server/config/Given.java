package io.keyjournal.server.config;

import java.util.List;

/**
 * What one source says of one setting.
 *
 * @param origin where a user would look for it
 * @param listed whether the source kept the entries apart; if not, commas and spaces do
 */
record Given(String origin, List<String> entries, boolean listed) {}
