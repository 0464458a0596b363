/**
 * Real servers on loopback that keyjournal starts itself: a Kafka broker in this process, and
 * memcached as a child for the demo, the tests and the benchmarks.
 */
@NullMarked
package io.keyjournal.embedded;

import org.jspecify.annotations.NullMarked;
