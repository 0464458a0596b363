/** The words that every module shares: key, server, deadline, glob, pool. */
@NullMarked
package io.keyjournal.core;

import org.jspecify.annotations.NullMarked;
