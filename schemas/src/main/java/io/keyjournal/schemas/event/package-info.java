/** What the journal holds, and its Avro form. */
@NullMarked
package io.keyjournal.schemas.event;

import org.jspecify.annotations.NullMarked;
