/** An HTTP listener with the API's access rules, errors and metrics. It knows no node. */
@NullMarked
package io.keyjournal.http;

import org.jspecify.annotations.NullMarked;
