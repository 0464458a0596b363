/** What a command shows: tables, JSON, progress and questions. Untrusted text is escaped here. */
@NullMarked
package io.keyjournal.cli.terminal;

import org.jspecify.annotations.NullMarked;
