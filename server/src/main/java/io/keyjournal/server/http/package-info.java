/** The API's OpenAPI description. */
@NullMarked
package io.keyjournal.server.http;

import org.jspecify.annotations.NullMarked;
