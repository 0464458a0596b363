/** What commands have in common: their shape, their exit statuses and their shared options. */
@NullMarked
package io.keyjournal.cli.command;

import org.jspecify.annotations.NullMarked;
