/** Real servers for tests, and plain means to look at them that share no code with the product. */
@NullMarked
package io.keyjournal.testkit;

import org.jspecify.annotations.NullMarked;
