/** The command that runs a proxy, and what it shares with {@code up}. */
@NullMarked
package io.keyjournal.cli.proxy;

import org.jspecify.annotations.NullMarked;
