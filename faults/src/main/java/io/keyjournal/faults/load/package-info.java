/** The apps and the operator that keep a site busy, and note what they see. */
@NullMarked
package io.keyjournal.faults.load;

import org.jspecify.annotations.NullMarked;
