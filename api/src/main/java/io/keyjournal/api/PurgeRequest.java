package io.keyjournal.api;

import static java.util.Objects.requireNonNullElse;

import io.keyjournal.core.Glob;
import io.keyjournal.core.operation.BadInputException;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Deletes every matching key.
 *
 * @param max refuse if more keys than this match
 * @param rate the most deletes a second, over all servers; 0 for no limit
 * @param force take guarded keys too
 */
public record PurgeRequest(
    List<Glob> match,
    List<Glob> exclude,
    @Nullable Instant writtenAfter,
    @Nullable String source,
    @Nullable Long max,
    int rate,
    boolean force)
    implements JobRequest, Filtered {
  public PurgeRequest {
    match = Fields.list("match", match);
    exclude = Fields.list("exclude", exclude);
    Fields.notNegative("max", requireNonNullElse(max, 0L));
    Fields.notNegative("rate", rate);
    if (match.isEmpty()) {
      throw new BadInputException("a purge needs 'match'; * matches every key");
    }
  }

  public static PurgeRequest of(String glob, @Nullable Long max, int rate, boolean force) {
    return new PurgeRequest(List.of(Glob.parse(glob)), List.of(), null, null, max, rate, force);
  }

  /** Only the index knows who wrote a value and when, so such a purge has no use for a crawl. */
  public boolean asksAboutWriters() {
    return writtenAfter != null || source != null;
  }

  @Override
  public JobType type() {
    return JobType.PURGE;
  }
}
