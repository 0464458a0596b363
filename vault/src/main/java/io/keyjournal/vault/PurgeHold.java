package io.keyjournal.vault;

import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/**
 * The unfinished purges that alone stand against a key's value. The vault withholds the value, and
 * serves it again if all of them are cancelled.
 *
 * @param until when the value is dropped even if the journal never tells of their end
 */
record PurgeHold(List<String> jobs, long until) {
  static final long LIFETIME_MILLIS = TimeUnit.DAYS.toMillis(1);

  static PurgeHold of(String job, long now) {
    return new PurgeHold(List.of(job), now + LIFETIME_MILLIS);
  }

  PurgeHold with(String job) {
    return new PurgeHold(Stream.concat(jobs.stream(), Stream.of(job)).distinct().toList(), until);
  }

  PurgeHold without(String job) {
    return new PurgeHold(jobs.stream().filter(other -> !other.equals(job)).toList(), until);
  }
}
