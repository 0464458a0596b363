/** The one client of the HTTP API, for commands, nodes and writers alike. */
@NullMarked
package io.keyjournal.api.client;

import org.jspecify.annotations.NullMarked;
