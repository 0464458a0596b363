/**
 * The key index as its users see it: one ordered, complete answer from any node, whichever nodes
 * hold the partitions.
 */
@NullMarked
package io.keyjournal.index;

import org.jspecify.annotations.NullMarked;
