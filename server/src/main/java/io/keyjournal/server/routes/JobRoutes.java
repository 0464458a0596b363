package io.keyjournal.server.routes;

import io.keyjournal.api.Job;
import io.keyjournal.api.JobList;
import io.keyjournal.api.JobRequest;
import io.keyjournal.api.JobType;
import io.keyjournal.api.Route;
import io.keyjournal.api.client.ApiResponse;
import io.keyjournal.server.http.Call;
import io.keyjournal.server.http.Refusal;
import io.keyjournal.server.http.Router;
import io.keyjournal.server.jobs.JobBoard;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Consumer;

/** Submits, lists and cancels jobs. */
public final class JobRoutes {
  private static final int MAX_WAIT_SECONDS = 25;

  private final JobBoard board;
  private final Consumer<JobRequest> check;

  /** The check throws if a request is wrong, or if no node could run it. */
  public JobRoutes(JobBoard board, Consumer<JobRequest> check) {
    this.board = board;
    this.check = check;
  }

  public void addTo(Router router) {
    router.reply(Route.SUBMIT_JOB, this::submit);
    router.json(Route.JOBS, this::list);
    router.json(Route.JOB, this::find);
    router.json(Route.CANCEL_JOB, this::cancel);
  }

  private ApiResponse submit(Call call) {
    JobRequest request = call.body(JobRequest.class);
    check.accept(request);
    Job job = board.submit(request, call.who());
    return ApiResponse.accepted(Route.JOBS.path() + "/" + job.id(), job);
  }

  private JobList list(Call call) {
    Optional<JobType> type = call.query().choice("type", JobType.class);
    int limit = call.query().number("limit", 1, 10_000).orElse(100);
    board.catchUp();
    return new JobList(
        board.jobs().stream()
            .filter(job -> type.isEmpty() || type.get() == job.type())
            .limit(limit)
            .toList());
  }

  private Job find(Call call) {
    int wait = call.query().number("wait", 0, MAX_WAIT_SECONDS).orElse(0);
    return board.find(call.id(), Duration.ofSeconds(wait)).orElseThrow(JobRoutes::unknown);
  }

  private Job cancel(Call call) {
    return board.cancel(call.id(), call.who()).orElseThrow(JobRoutes::unknown);
  }

  private static Refusal unknown() {
    return new Refusal(404, "there is no such job; finished ones are dropped after a while");
  }
}
