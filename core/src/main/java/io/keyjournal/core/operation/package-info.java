/** How an operation reports progress, is cancelled and fails, whoever calls it. */
@NullMarked
package io.keyjournal.core.operation;

import org.jspecify.annotations.NullMarked;
