package io.keyjournal.core;

/**
 * One life of a memcached process. A CAS means something only within one run.
 *
 * @param startedAt Unix seconds on the server's clock: its {@code time} less its {@code uptime}
 */
public record Run(long pid, long startedAt) {}
