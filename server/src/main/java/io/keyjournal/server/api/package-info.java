/** The JSON that the HTTP API speaks and the command line prints. It needs only Jackson. */
@NullMarked
package io.keyjournal.server.api;

import org.jspecify.annotations.NullMarked;
