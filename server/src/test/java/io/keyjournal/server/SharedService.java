package io.keyjournal.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.keyjournal.core.PrivateFiles;
import io.keyjournal.embedded.LocalMemcached;
import io.keyjournal.testkit.Scratch;
import io.keyjournal.testkit.TestKafka;
import io.keyjournal.testkit.TextClient;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;

/** One open service with both roles and two servers, for the tests that keep apart by key. */
record SharedService(Api api, LocalMemcached one, LocalMemcached two, Path store) {
  private static SharedService shared;

  static synchronized SharedService get() {
    if (shared == null) {
      Path data = Scratch.directory("service");
      LocalMemcached one = LocalMemcached.start();
      LocalMemcached two = LocalMemcached.start();
      ServiceNode service =
          ServiceNode.up(
              Settings.shared(data, one.address() + "," + two.address(), TestKafka.newPool())
                  .set("guard.match", "guarded:*")
                  .set("reconcile.every", "never")
                  .config());
      Runtime.getRuntime()
          .addShutdownHook(
              new Thread(
                  () -> {
                    service.close();
                    PrivateFiles.deleteTree(data);
                  }));
      service.awaitReady();
      shared = new SharedService(new Api(service.url()), one, two, data.resolve("snapshots"));
    }
    return shared;
  }

  /** Stores keys as an app in another language would: in memcached, and then in the journal. */
  static void store(Api api, LocalMemcached server, List<String> keys) {
    try (TextClient client = new TextClient(server.server())) {
      keys.forEach(key -> client.setQuietly(key, 7, 3600, ("value of " + key).getBytes(UTF_8)));
      client.sync();
    }
    String event = "{'op':'set','key':'%s','server':'" + server.address() + "','ttl':3600}";
    api.post("/v1/events", keys.stream().map(event::formatted).toList().toString()).ok();
  }

  static List<String> numbered(String prefix, int count) {
    return IntStream.range(0, count).mapToObj(n -> prefix + "%05d".formatted(n)).toList();
  }

  static boolean holds(LocalMemcached server, String key) {
    try (TextClient client = new TextClient(server.server())) {
      return client.get(key).isPresent();
    }
  }
}
