/** How an operation reports progress, is cancelled and fails, whoever calls it. */
@NullMarked
package io.keyjournal.schemas.operation;

import org.jspecify.annotations.NullMarked;
