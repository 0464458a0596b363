/** What the journal holds, and its Avro form. */
@NullMarked
package io.keyjournal.schemas;

import org.jspecify.annotations.NullMarked;
