/** The checks that are made on the deployment itself, once the faults have ended. */
@NullMarked
package io.keyjournal.faults.audit;

import org.jspecify.annotations.NullMarked;
