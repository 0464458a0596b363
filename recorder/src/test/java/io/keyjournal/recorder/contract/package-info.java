/**
 * What every writer must do, as tests against real memcached and Kafka. A writer's module depends
 * on this test jar, and extends each contract once for each protocol.
 */
package io.keyjournal.recorder.contract;
