/** How nodes find each other through Kafka's consumer groups, and call each other. */
@NullMarked
package io.keyjournal.server.cluster;

import org.jspecify.annotations.NullMarked;
