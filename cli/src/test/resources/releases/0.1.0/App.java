import io.keyjournal.producer.KeyJournal;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Scanner;
import net.rubyeye.xmemcached.MemcachedClient;
import net.rubyeye.xmemcached.XMemcachedClientBuilder;
import net.rubyeye.xmemcached.exception.MemcachedException;

/** An app on the library of release 0.1.0. It makes a call for each line, and prints the result. */
class App {
  public static void main(String[] args) throws Exception {
    Duration patience = Duration.ofMinutes(1);
    try (KeyJournal journal =
        KeyJournal.builder()
            .kafka(args[0])
            .pool(args[1])
            .source("old-app")
            .guard("session:*", URI.create(args[2]))
            .guardTimeout(patience)
            .build()) {
      XMemcachedClientBuilder builder = new XMemcachedClientBuilder(args[3]);
      builder.setOpTimeout(patience.toMillis());
      builder.setHealSessionInterval(50);
      MemcachedClient cache = journal.attach(builder);
      Scanner lines = new Scanner(System.in, StandardCharsets.UTF_8);
      while (lines.hasNextLine()) {
        String[] words = lines.nextLine().split(" ");
        try {
          Object result =
              switch (words[0]) {
                case "set" -> cache.set(words[1], 3600, words[2]);
                case "delete" -> cache.delete(words[1]);
                case "get" -> cache.<String>get(words[1]);
                case "doubts" -> journal.stats().inDoubt();
                default -> throw new IllegalArgumentException(words[0]);
              };
          System.out.println(result);
        } catch (MemcachedException e) {
          System.out.println(e.getClass().getName());
        }
      }
    }
  }
}
