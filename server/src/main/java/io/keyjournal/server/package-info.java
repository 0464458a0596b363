/** A running node: its roles, wired from a configuration, behind one HTTP listener. */
@NullMarked
package io.keyjournal.server;

import org.jspecify.annotations.NullMarked;
