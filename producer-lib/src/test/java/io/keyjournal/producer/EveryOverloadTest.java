package io.keyjournal.producer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.keyjournal.schemas.Command;
import io.keyjournal.schemas.Event;
import io.keyjournal.schemas.Marker;
import io.keyjournal.testkit.TextClient;
import java.lang.reflect.Method;
import java.net.InetSocketAddress;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import net.rubyeye.xmemcached.CASOperation;
import net.rubyeye.xmemcached.GetsResponse;
import net.rubyeye.xmemcached.MemcachedClient;
import net.rubyeye.xmemcached.transcoders.StringTranscoder;
import net.rubyeye.xmemcached.transcoders.Transcoder;
import net.rubyeye.xmemcached.utils.Protocol;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Finds the client's methods by reflection, so that a new one cannot go unnoticed. */
class EveryOverloadTest {
  private static final Map<String, String> JOURNALED_AS =
      Map.ofEntries(
          Map.entry("set", "SET k"),
          Map.entry("add", "SET k"),
          Map.entry("replace", "SET k"),
          Map.entry("cas", "SET k"),
          Map.entry("append", "UPDATE k"),
          Map.entry("prepend", "UPDATE k"),
          Map.entry("incr", "UPDATE k"),
          Map.entry("decr", "UPDATE k"),
          Map.entry("delete", "DELETE k"),
          Map.entry("touch", "TOUCH k"),
          Map.entry("getAndTouch", "TOUCH k"),
          Map.entry("invalidateNamespace", "UPDATE namespace:k"),
          Map.entry("flushAll", "Flush"));

  /** Reads, settings and life cycle; counters and namespaces write through the calls above. */
  private static final Pattern HARMLESS =
      Pattern.compile(
          "gets?|(get|set|is)(?!AndTouch|WithNoReply)[A-Z].*|(add|remove)(Server|StateListener)"
              + "|stats|shutdown|(begin|end)WithNamespace|withNamespace");

  private static final CASOperation<String> CHANGE =
      new CASOperation<>() {
        @Override
        public int getMaxTries() {
          return 1;
        }

        @Override
        public String getNewValue(long cas, String value) {
          return "7";
        }
      };

  @AutoClose private final Site site = new Site();

  private static String family(Method method) {
    return method.getName().replace("WithNoReply", "");
  }

  private static List<Method> mutations() {
    return Arrays.stream(MemcachedClient.class.getMethods())
        .filter(method -> JOURNALED_AS.containsKey(family(method)))
        .sorted(Comparator.comparing(Method::toString))
        .toList();
  }

  @Test
  void everyMethodIsAMutationOrKnownToBeNone() {
    assertThat(mutations()).hasSize(71);
    assertThat(MemcachedClient.class.getMethods())
        .filteredOn(method -> !JOURNALED_AS.containsKey(family(method)))
        .extracting(Method::getName)
        .allMatch(HARMLESS.asMatchPredicate());
  }

  @ParameterizedTest
  @EnumSource(names = {"Text", "Binary"})
  void eachJournalsOneEventWithItsServer(Protocol protocol) throws Exception {
    KeyJournal journal = site.journal();
    MemcachedClient cache = site.attach(journal, protocol);
    TextClient stranger = site.stranger();
    for (Method method : mutations()) {
      if (protocol == Protocol.Text && family(method).equals("getAndTouch")) {
        continue;
      }
      stranger.set("namespace:k", 0, "5");
      stranger.set("k", 0, "5");
      long cas = stranger.get("k").orElseThrow().cas();
      if (family(method).equals("add")) {
        stranger.delete("k");
      }

      method.invoke(cache, arguments(method, cas));

      List<Event> events = site.newEvents(journal);
      assertThat(events)
          .as(method.toString())
          .extracting(Site::summary, EveryOverloadTest::serverOf)
          .containsExactly(tuple(JOURNALED_AS.get(family(method)), site.memcached.address()));
    }
  }

  private static String serverOf(Event event) {
    return event instanceof Command command ? command.server() : ((Marker.Flush) event).server();
  }

  private Object[] arguments(Method method, long cas) {
    Class<?>[] types = method.getParameterTypes();
    boolean flush = family(method).equals("flushAll");
    boolean touch = JOURNALED_AS.get(family(method)).startsWith("TOUCH");
    Map<Class<?>, Object> byType =
        Map.of(
            String.class,
            flush ? site.memcached.address() : "k",
            int.class,
            touch ? 600 : 0,
            long.class,
            Site.PATIENCE.toMillis(),
            Object.class,
            "7",
            Transcoder.class,
            new StringTranscoder(),
            CASOperation.class,
            CHANGE,
            GetsResponse.class,
            new GetsResponse<>(cas, "5"),
            InetSocketAddress.class,
            site.memcached.server().resolve());
    Object[] arguments = Arrays.stream(types).map(byType::get).toArray();
    if (family(method).equals("cas") && types[types.length - 1] == long.class) {
      arguments[types.length - 1] = cas;
    } else if (family(method).equals("delete") && types.length == 3) {
      arguments[1] = cas;
    }
    return arguments;
  }
}
