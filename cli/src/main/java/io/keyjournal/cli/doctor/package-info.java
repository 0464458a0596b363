/** Checks a site, before or after anything is deployed, changing nothing. */
@NullMarked
package io.keyjournal.cli.doctor;

import org.jspecify.annotations.NullMarked;
