package io.keyjournal.index.reconcile;

import io.keyjournal.wire.ServerStats;

/** A server's counters, and how many of its items the journal had deleted by then. */
record Reading(ServerStats stats, long journaledDeletes) {}
