package io.keyjournal.core;

/**
 * One life of a memcached's contents. A CAS means something only within one run. A server with a
 * memory file ({@code -e}) keeps its items, its CAS counter and its start time over a warm restart,
 * so its run goes on in another process.
 *
 * @param pid tells apart runs that started in one second; or {@link #ANY_PID}
 * @param startedAt Unix seconds on the server's clock: its {@code time} less its {@code uptime}
 */
public record Run(long pid, long startedAt) {
  /** The pid of a run that can outlive its process. */
  public static final long ANY_PID = 0;

  /** Snapshots and events from release 0.1.0 name such a run by the pid that it had then. */
  @Override
  public boolean equals(Object other) {
    return other instanceof Run run
        && startedAt == run.startedAt
        && (pid == run.pid || pid == ANY_PID || run.pid == ANY_PID);
  }

  @Override
  public int hashCode() {
    return Long.hashCode(startedAt);
  }
}
