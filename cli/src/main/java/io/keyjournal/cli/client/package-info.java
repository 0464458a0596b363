/** Calls a service's HTTP API, and waits for its jobs. */
@NullMarked
package io.keyjournal.cli.client;

import org.jspecify.annotations.NullMarked;
