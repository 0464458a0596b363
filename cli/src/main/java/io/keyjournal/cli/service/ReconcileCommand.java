package io.keyjournal.cli.service;

import io.keyjournal.api.JobRequest;
import io.keyjournal.api.JobResult;
import io.keyjournal.api.ReconcileRequest;
import io.keyjournal.api.client.ApiClient;
import io.keyjournal.cli.client.JobFollower;
import io.keyjournal.cli.client.ServiceAction;
import io.keyjournal.cli.command.Exit;
import io.keyjournal.cli.command.ResultText;
import io.keyjournal.cli.terminal.Terminal;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "reconcile",
    description = "Crawl the servers now, and bring the index in line with them.",
    footer = "  keyjournal reconcile --server cache2:11211")
public final class ReconcileCommand extends ServiceAction {
  @Option(
      names = "--server",
      paramLabel = "NAME",
      split = ",",
      description = "Only this server. May repeat.")
  List<String> servers = new ArrayList<>();

  @Override
  protected Exit run(Terminal terminal, ApiClient service) {
    JobRequest request = new ReconcileRequest(servers);
    return ResultText.print(
        terminal,
        terminal.withProgress(
            progress -> new JobFollower(service, progress).run(request, JobResult.class)));
  }
}
