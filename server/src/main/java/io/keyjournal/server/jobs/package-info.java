/**
 * Long work as records in a compacted topic. Every node reads them all, and the node that its
 * role's consumer group picks runs them.
 */
@NullMarked
package io.keyjournal.server.jobs;

import org.jspecify.annotations.NullMarked;
