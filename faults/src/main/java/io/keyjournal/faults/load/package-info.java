/** The apps and the operator that keep a deployment busy, and note what they see. */
@NullMarked
package io.keyjournal.faults.load;

import org.jspecify.annotations.NullMarked;
