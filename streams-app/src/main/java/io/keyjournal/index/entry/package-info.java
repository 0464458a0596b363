/** What the index knows of one key on one server, and how to choose among such entries. */
@NullMarked
package io.keyjournal.index.entry;

import org.jspecify.annotations.NullMarked;
