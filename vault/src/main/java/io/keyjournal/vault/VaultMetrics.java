package io.keyjournal.vault;

/**
 * What this node has done since it started.
 *
 * @param doubts requests that were refused because the vault could not vouch for an answer
 * @param copied values read from memcached into the vault
 * @param lagEvents events in the journal that the vault had not applied when last measured
 * @param leading whether this node is the one that writes; every node answers
 */
public record VaultMetrics(
    long hits, long misses, long doubts, long copied, long lagEvents, boolean leading) {}
