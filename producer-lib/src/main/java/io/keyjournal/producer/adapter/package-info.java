/**
 * Internal: takes over an Xmemcached client's calls where they all meet, at its command factory,
 * and hands them to the recorder. Only here does an app's thread wait.
 */
@NullMarked
package io.keyjournal.producer.adapter;

import org.jspecify.annotations.NullMarked;
