/** The commands that run a service or ask how it is doing. */
@NullMarked
package io.keyjournal.cli.service;

import org.jspecify.annotations.NullMarked;
