package io.keyjournal.vault;

import io.keyjournal.wire.Item;

/**
 * The item that a guarded write is about to store, as its writer gave it to the sink.
 *
 * @param intent the id under which the write is announced
 * @param conditional whether the write depends on what the key holds, as all but a set do
 */
public record Offer(String intent, Item item, boolean conditional) {}
