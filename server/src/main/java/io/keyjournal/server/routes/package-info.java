/**
 * What each route answers: a request's parameters in, an operation called, a record of the API out.
 */
@NullMarked
package io.keyjournal.server.routes;

import org.jspecify.annotations.NullMarked;
