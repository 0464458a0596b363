package io.keyjournal.server.routes;

import static java.util.Objects.requireNonNullElse;

import io.keyjournal.api.Job;
import io.keyjournal.api.JobRequest;
import io.keyjournal.api.KeyName;
import io.keyjournal.api.Keyed;
import io.keyjournal.api.Preview;
import io.keyjournal.api.Purged;
import io.keyjournal.api.Route;
import io.keyjournal.api.UnreachableServer;
import io.keyjournal.core.KeyFilter;
import io.keyjournal.core.Server;
import io.keyjournal.core.operation.BadInputException;
import io.keyjournal.core.operation.Progress;
import io.keyjournal.index.entry.Selection;
import io.keyjournal.index.purge.Purge;
import io.keyjournal.index.purge.PurgePreview;
import io.keyjournal.index.purge.PurgeRequest;
import io.keyjournal.index.purge.PurgeResult;
import io.keyjournal.index.reconcile.ServerHealth;
import io.keyjournal.index.reconcile.Watcher;
import io.keyjournal.server.http.Router;
import io.keyjournal.server.operations.Results;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Previews and runs purges as the API asks for them. */
public final class Purges {
  private final Purge purge;
  private final Watcher watcher;

  public Purges(Purge purge, Watcher watcher) {
    this.purge = purge;
    this.watcher = watcher;
  }

  public void addTo(Router router) {
    router.json(Route.PURGE_PREVIEW, call -> preview(call.body(JobRequest.class)));
  }

  private Preview preview(JobRequest request) {
    if (!(request instanceof JobRequest.Purge wanted)) {
      throw new BadInputException("'type' must be purge");
    }
    PurgePreview preview = purge.preview(request(wanted), Progress.NONE);
    return new Preview(
        preview.count(),
        preview.prefixes().stream()
            .map(
                p ->
                    new Preview.Matches(
                        Keyed.text(p.prefix()), Keyed.base64(p.prefix()), p.count()))
            .toList(),
        preview.others(),
        preview.sample().stream().map(KeyName::of).toList(),
        preview.guarded(),
        Results.unreachable(preview.unreachable()),
        Results.texts(preview.uncrawlable()),
        preview.partial());
  }

  /** Runs a purge job, or goes on with one that is waiting for its servers. */
  public Purged run(Job job, Progress progress) {
    PurgeRequest request = request((JobRequest.Purge) job.request());
    if (!(job.result() instanceof Purged before)) {
      // Once keys are gone, a check that fails would say falsely that nothing was deleted.
      boolean begun = job.progress() != null && job.progress().phase().equals(Purge.DELETING);
      return plus(
          new Purged(0, 0, List.of(), List.of(), false),
          begun
              ? purge.resume(job.id(), request, progress)
              : purge.run(job.id(), request, progress));
    }
    Map<String, ServerHealth> health =
        watcher.health().stream().collect(Collectors.toMap(h -> h.server().name(), h -> h));
    List<Server> back = new ArrayList<>();
    List<UnreachableServer> down = new ArrayList<>();
    // A server that has left the configuration is waited for no longer.
    for (UnreachableServer missed : before.unreachable()) {
      ServerHealth now = health.get(missed.server());
      if (now != null && now.reachable()) {
        back.add(now.server());
      } else if (now != null) {
        down.add(missed);
      }
    }
    Purged soFar =
        new Purged(before.deleted(), before.rejected(), down, before.uncrawlable(), true);
    return plus(
        soFar,
        back.isEmpty()
            ? new PurgeResult(0, 0, List.of(), List.of())
            : purge.finish(job.id(), request, back, progress));
  }

  private static Purged plus(Purged before, PurgeResult more) {
    long rejected = before.rejected() + more.rejected();
    List<UnreachableServer> unreachable =
        Stream.concat(
                before.unreachable().stream(), Results.unreachable(more.unreachable()).stream())
            .toList();
    List<String> uncrawlable =
        Stream.concat(before.uncrawlable().stream(), Results.texts(more.uncrawlable()).stream())
            .distinct()
            .toList();
    return new Purged(
        before.deleted() + more.deleted(),
        rejected,
        unreachable,
        uncrawlable,
        rejected > 0 || !unreachable.isEmpty() || !uncrawlable.isEmpty());
  }

  private static PurgeRequest request(JobRequest.Purge request) {
    return new PurgeRequest(
        Selection.of(KeyFilter.parse(request.match(), request.exclude()))
            .withWrittenAfter(request.writtenAfter())
            .withSource(request.source()),
        requireNonNullElse(request.max(), PurgeRequest.NO_MAX),
        request.rate(),
        request.force());
  }
}
