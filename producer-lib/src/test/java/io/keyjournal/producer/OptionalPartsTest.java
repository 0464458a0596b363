package io.keyjournal.producer;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.keyjournal.embedded.ChildProcess;
import io.keyjournal.schemas.Notice.Heartbeat;
import io.keyjournal.testkit.Jvm;
import io.keyjournal.testkit.TestKafka;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.File;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import net.rubyeye.xmemcached.MemcachedClient;
import net.rubyeye.xmemcached.XMemcachedClientBuilder;
import net.rubyeye.xmemcached.utils.Protocol;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.springframework.context.support.GenericXmlApplicationContext;
import org.springframework.core.io.ByteArrayResource;

/** Spring and Micrometer: with them, and without. */
class OptionalPartsTest {
  @AutoClose private final Site site = new Site();

  private GenericXmlApplicationContext spring(String properties) {
    String xml =
        """
        <beans xmlns="http://www.springframework.org/schema/beans">
          <bean id="cache" class="io.keyjournal.producer.JournaledMemcachedClientFactoryBean"
                destroy-method="shutdown">
            <property name="servers" value="%s"/>
            <property name="weights"><list><value>2</value></list></property>
            <property name="commandFactory">
              <bean class="net.rubyeye.xmemcached.command.BinaryCommandFactory"/>
            </property>
            <property name="opTimeout" value="54321"/>
            %s
          </bean>
        </beans>
        """
            .formatted(site.memcached.address(), properties);
    GenericXmlApplicationContext context = site.own(new GenericXmlApplicationContext());
    context.setValidating(false);
    context.load(new ByteArrayResource(xml.getBytes(UTF_8)));
    return context;
  }

  @Test
  void theSpringBeanKeepsItsPropertiesAndDeliversWhenTheContextCloses() throws Exception {
    GenericXmlApplicationContext context =
        spring(
            "<property name='kafka' value='%s'/><property name='pool' value='%s'/>"
                .formatted(TestKafka.address(), site.pool));
    context.refresh();
    MemcachedClient cache = context.getBean(MemcachedClient.class);
    assertThat(cache.getProtocol()).isEqualTo(Protocol.Binary);
    assertThat(cache.getOpTimeout()).isEqualTo(54_321);

    cache.set("k", 0, "v");
    context.close();

    assertThat(cache.isShutdown()).isTrue();
    assertThat(site.newEvents()).extracting(Site::summary).containsExactly("SET k");
  }

  @Test
  void theSpringBeanTakesAJournalThatIsABeanOfItsOwn() throws Exception {
    KeyJournal journal = site.journal();
    GenericXmlApplicationContext context = spring("<property name='journal' ref='journal'/>");
    context.registerBean("journal", KeyJournal.class, () -> journal);
    context.refresh();
    context.getBean(MemcachedClient.class).delete("k");
    assertThat(site.newSummaries(journal)).containsExactly("DELETE k");
  }

  @Test
  void theSpringBeanNeedsAKafkaOrAJournal() {
    GenericXmlApplicationContext context = spring("");
    context.refresh();
    assertThatThrownBy(() -> context.getBean("cache"))
        .hasRootCauseMessage("set either the property 'kafka' or the property 'journal'");
  }

  @Test
  void micrometerShowsTheCounts() throws Exception {
    KeyJournal journal = site.journal();
    MeterRegistry meters = new SimpleMeterRegistry();
    new KeyJournalMetrics(journal).bindTo(meters);
    site.attach(journal, Protocol.Text).set("k", 0, "v");
    site.newEvents(journal);

    assertThat(
            meters
                .get("keyjournal.client.events")
                .tags("pool", site.pool.name(), "outcome", "delivered")
                .functionCounter()
                .count())
        .isEqualTo(1);
    assertThat(meters.get("keyjournal.client.buffered").gauge().value()).isZero();
  }

  /** Forgets to close the journal. */
  static final class CarelessApp {
    public static void main(String[] args) throws Exception {
      KeyJournal.builder()
          .kafka(args[0])
          .pool(args[1])
          .build()
          .attach(new XMemcachedClientBuilder(args[2]))
          .deleteWithNoReply("k");
    }
  }

  @Test
  void anAppWithNeitherRunsAndItsLastEventsAreDeliveredAtExit() throws Exception {
    ProcessBuilder app =
        Jvm.command(
            CarelessApp.class, TestKafka.address(), site.pool.name(), site.memcached.address());
    List<String> line = app.command();
    int classPath = line.indexOf("-cp") + 1;
    line.set(
        classPath,
        Arrays.stream(line.get(classPath).split(File.pathSeparator))
            .filter(entry -> !new File(entry).getName().matches("(spring|micrometer)-.*"))
            .collect(Collectors.joining(File.pathSeparator)));

    ChildProcess child = site.own(ChildProcess.start("the app", app));

    assertThat(child.process().waitFor()).as(child::output).isZero();
    assertThat(site.newEvents()).extracting(Site::summary).containsExactly("DELETE k");
    assertThat(site.heartbeats()).last().matches(Heartbeat::closing);
  }
}
