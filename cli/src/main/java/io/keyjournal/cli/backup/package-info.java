/** The commands that move items between servers and stores. */
@NullMarked
package io.keyjournal.cli.backup;

import org.jspecify.annotations.NullMarked;
