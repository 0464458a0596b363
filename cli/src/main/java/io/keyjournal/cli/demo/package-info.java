/** A tour of the product on real servers of its own, with every result checked. */
@NullMarked
package io.keyjournal.cli.demo;

import org.jspecify.annotations.NullMarked;
