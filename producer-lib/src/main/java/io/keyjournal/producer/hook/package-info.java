/**
 * Internal: takes over an Xmemcached client's calls where they all meet, at its command factory.
 */
@NullMarked
package io.keyjournal.producer.hook;

import org.jspecify.annotations.NullMarked;
