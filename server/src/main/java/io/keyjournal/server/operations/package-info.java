/**
 * Maps each request of the API to its operation and back. It needs no running service, so the
 * command line calls it too.
 */
@NullMarked
package io.keyjournal.server.operations;

import org.jspecify.annotations.NullMarked;
