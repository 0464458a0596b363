/** The commands that find and remove keys. */
@NullMarked
package io.keyjournal.cli.keys;

import org.jspecify.annotations.NullMarked;
