/** The operations on a configuration's store, as commands and jobs run them. */
@NullMarked
package io.keyjournal.sink;

import org.jspecify.annotations.NullMarked;
