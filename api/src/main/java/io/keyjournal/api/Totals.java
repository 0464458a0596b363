package io.keyjournal.api;

/**
 * Totals over some entries of the index.
 *
 * @param keys the live ones
 * @param bytes in their values, as far as sizes are known
 * @param journaledShare of the live ones, from 0 to 1, those whose value came through the journal
 */
public record Totals(long keys, long bytes, long lost, double journaledShare) {}
