/** The processes and links of a run, all its own and on loopback, and the harm done to them. */
@NullMarked
package io.keyjournal.faults.deployment;

import org.jspecify.annotations.NullMarked;
