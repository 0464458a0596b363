/** Checks a site before anything is deployed, changing nothing. */
@NullMarked
package io.keyjournal.cli.doctor;

import org.jspecify.annotations.NullMarked;
