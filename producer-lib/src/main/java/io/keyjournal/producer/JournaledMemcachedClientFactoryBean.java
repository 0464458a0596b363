package io.keyjournal.producer;

import io.keyjournal.core.operation.BadInputException;
import io.keyjournal.producer.adapter.JournalingCommandFactory;
import java.io.IOException;
import net.rubyeye.xmemcached.CommandFactory;
import net.rubyeye.xmemcached.MemcachedClient;
import net.rubyeye.xmemcached.utils.XMemcachedClientFactoryBean;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.DisposableBean;

/**
 * Takes the place of {@link XMemcachedClientFactoryBean} in a Spring app: keep its properties, and
 * add either {@code kafka} or {@code journal}. Only this class needs Spring.
 */
public class JournaledMemcachedClientFactoryBean extends XMemcachedClientFactoryBean
    implements DisposableBean {
  private @Nullable KeyJournalBuilder settings;
  private @Nullable KeyJournal given;
  private @Nullable KeyJournal own;
  private @Nullable MemcachedClient client;

  /** See {@link KeyJournalBuilder#kafka}. */
  public void setKafka(String list) {
    settings().kafka(list);
  }

  /** See {@link KeyJournalBuilder#pool}. */
  public void setPool(String name) {
    settings().pool(name);
  }

  /** See {@link KeyJournalBuilder#source}. */
  public void setSource(String name) {
    settings().source(name);
  }

  /** A journal that is a bean of its own, for a guard or any other setting. */
  public void setJournal(KeyJournal journal) {
    given = journal;
  }

  private KeyJournalBuilder settings() {
    if (settings == null) {
      settings = KeyJournal.builder();
    }
    return settings;
  }

  @Override
  public synchronized MemcachedClient getObject() throws Exception {
    if (client == null) {
      KeyJournal journal = journal();
      CommandFactory protocol = getCommandFactory();
      JournalingCommandFactory hook = journal.hook(protocol);
      setCommandFactory(hook);
      try {
        client = journal.adopt((MemcachedClient) super.getObject(), hook, getSessionLocator());
      } finally {
        setCommandFactory(protocol);
      }
    }
    return client;
  }

  private KeyJournal journal() {
    if ((given == null) == (settings == null)) {
      throw new BadInputException("set either the property 'kafka' or the property 'journal'");
    }
    if (given != null) {
      return given;
    }
    if (own == null) {
      own = settings().build();
    }
    return own;
  }

  /** Shuts the client down, and closes the journal unless that is a bean of its own. */
  @Override
  public synchronized void shutdown() throws IOException {
    if (own != null) {
      own.close();
    }
    super.shutdown();
  }

  @Override
  public void destroy() throws IOException {
    shutdown();
  }
}
