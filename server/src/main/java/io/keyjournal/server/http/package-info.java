/** The listener: routes, who may call them, how a request is read and how a failure is told. */
@NullMarked
package io.keyjournal.server.http;

import org.jspecify.annotations.NullMarked;
