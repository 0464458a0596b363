package io.keyjournal.api;

import java.time.Instant;
import java.util.List;

/**
 * One level of the prefix tree.
 *
 * @param countedAt a large branch may have been counted a while ago
 * @param total of everything under the prefix, at any depth
 * @param prefixes the first of the longer prefixes, in byte order
 * @param keys the first of the keys with no further delimiter
 * @param keyCount how many such keys there are
 */
public record PrefixLevel(
    Instant countedAt,
    Totals total,
    List<Prefix> prefixes,
    boolean morePrefixes,
    List<KeyEntry> keys,
    long keyCount) {}
