/** The JSON that the HTTP API speaks and the command line prints. It needs only Jackson. */
@NullMarked
package io.keyjournal.api;

import org.jspecify.annotations.NullMarked;
