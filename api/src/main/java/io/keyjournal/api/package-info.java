/**
 * The routes of the HTTP API, and the JSON that it speaks and the command line prints. Operations
 * take and return these same records. An app's library depends on this package, so it needs only
 * core and Jackson 2.12.
 */
@NullMarked
package io.keyjournal.api;

import org.jspecify.annotations.NullMarked;
