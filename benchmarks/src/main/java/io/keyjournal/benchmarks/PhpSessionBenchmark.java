package io.keyjournal.benchmarks;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.keyjournal.benchmarks.Callers.Way;
import io.keyjournal.core.Server;
import io.keyjournal.embedded.ChildProcess;
import io.keyjournal.embedded.LocalMemcached;
import io.keyjournal.testkit.Php;
import java.io.IOException;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingDeque;
import java.util.concurrent.LinkedBlockingDeque;
import java.util.stream.IntStream;

/** Whole requests to PHP's web server, each of which changes a session in the stock handler. */
final class PhpSessionBenchmark implements Benchmarks.Row {
  private static final int WORKERS = 8;
  private static final int SESSIONS_OF_WORKER = 100;
  private static final String PAGE =
      """
      <?php
      ini_set('memcached.sess_prefix', $_GET['prefix']);
      session_start(['save_path' => $_GET['server']]) or exit;
      $_SESSION['cart'] = str_repeat('v', 250);
      echo 'visit ', $_SESSION['visits'] = ($_SESSION['visits'] ?? 0) + 1;
      """;

  private final BlockingDeque<Worker> idle = new LinkedBlockingDeque<>();

  @Override
  public void run(Bench bench) throws Exception {
    Server proxy = RunningProxy.freeAddress();
    Path page = Files.writeString(bench.scratch("page.php"), PAGE);
    try (LocalMemcached memcached = Bench.emptyServer();
        RunningService service =
            new RunningService(
                bench.scratch("data"),
                memcached.address(),
                "--proxy=" + proxy + "=" + memcached.address(),
                "--guard=memc.sess.key.*");
        Callers callers = new Callers(Shape.REFERENCE, IntStream.of(0))) {
      service.child().awaitListening(proxy.resolve());
      while (idle.size() < WORKERS) {
        idle.add(new Worker(page));
      }
      List<Way> ways =
          List.of(
              visit(memcached.server(), "direct."),
              visit(proxy, "unguarded."),
              visit(proxy, "memc.sess.key."));
      callers.inTurns(ways.subList(1, 3), WORKERS, 3 * bench.size("warmup", 8));
      for (int visitors : List.of(1, WORKERS)) {
        double[][] rates =
            callers.inTurns(ways, visitors, 3 * bench.rounds(), Duration.ofMillis(300));
        String label = "proxy-php, " + visitors + " at a time: ";
        bench.figure(label + "direct", Bench.median(rates[0]), "requests/s");
        bench.figure(label + "journaled", Bench.median(rates[1]), "requests/s");
        bench.figure(label + "guarded", Bench.median(rates[2]), "requests/s");
      }
    } finally {
      idle.forEach(worker -> worker.php.close());
    }
  }

  private Way visit(Server server, String prefix) {
    return item -> {
      Worker worker = idle.takeFirst();
      try {
        worker.visit(server, prefix);
      } finally {
        idle.addFirst(worker);
      }
    };
  }

  /** One PHP process, and the sessions of its visitors. */
  private static final class Worker {
    private final Server address = RunningProxy.freeAddress();
    private final Map<String, Integer> requestsByPrefix = new HashMap<>();
    private final ChildProcess php;

    Worker(Path page) {
      ProcessBuilder command =
          Php.command(
              List.of(
                  "-dsession.save_handler=memcached",
                  "-ddisplay_errors=1",
                  "-q",
                  "-S",
                  address.name(),
                  page.toString()));
      php = ChildProcess.start("php", command).awaitListening(address.resolve());
    }

    void visit(Server server, String prefix) throws IOException {
      int earlier = requestsByPrefix.merge(prefix, 1, Integer::sum) - 1;
      String request =
          "GET /?server=%s&prefix=%s HTTP/1.0\r\nCookie: PHPSESSID=%d-%d\r\n\r\n"
              .formatted(server, prefix, address.port(), earlier % SESSIONS_OF_WORKER);
      try (Socket socket = new Socket(address.host(), address.port())) {
        socket.getOutputStream().write(request.getBytes(US_ASCII));
        String answer = new String(socket.getInputStream().readAllBytes(), US_ASCII);
        if (!answer.endsWith("visit " + (earlier / SESSIONS_OF_WORKER + 1))) {
          throw new IllegalStateException("a session lost count: " + answer);
        }
      }
    }
  }
}
