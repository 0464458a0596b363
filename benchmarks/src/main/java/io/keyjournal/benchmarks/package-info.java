/** Times keyjournal beside its peers in one run, and prints the ratios. */
@NullMarked
package io.keyjournal.benchmarks;

import org.jspecify.annotations.NullMarked;
