/**
 * The settings of every command: one YAML file, overridden by variables and then by flags. Without
 * a file, loading them needs only the JDK, because short commands pay for it each time.
 */
@NullMarked
package io.keyjournal.config;

import org.jspecify.annotations.NullMarked;
