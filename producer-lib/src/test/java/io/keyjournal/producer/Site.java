package io.keyjournal.producer;

import static org.assertj.core.api.Assertions.assertThat;

import io.keyjournal.recorder.contract.WriterSite;
import io.keyjournal.schemas.Command;
import io.keyjournal.schemas.Event;
import java.io.IOException;
import java.util.List;
import net.rubyeye.xmemcached.MemcachedClient;
import net.rubyeye.xmemcached.XMemcachedClientBuilder;
import net.rubyeye.xmemcached.command.BinaryCommandFactory;
import net.rubyeye.xmemcached.utils.Protocol;

/** A site whose writer is the library. */
final class Site extends WriterSite {
  Site() {}

  Site(String kafka) {
    super(kafka);
  }

  KeyJournalBuilder library() {
    return library(this);
  }

  static KeyJournalBuilder library(WriterSite site) {
    return KeyJournal.builder()
        .kafka(site.config().kafka())
        .pool(site.pool.name())
        .source("shop")
        .closeTimeout(PATIENCE);
  }

  KeyJournal journal() {
    return own(library().build());
  }

  static XMemcachedClientBuilder client(String servers, Protocol protocol) {
    XMemcachedClientBuilder builder = new XMemcachedClientBuilder(servers);
    builder.setOpTimeout(PATIENCE.toMillis());
    builder.setHealSessionInterval(50);
    builder.setSelectorPoolSize(1);
    if (protocol == Protocol.Binary) {
      builder.setCommandFactory(new BinaryCommandFactory());
    }
    return builder;
  }

  MemcachedClient attach(KeyJournal journal, Protocol protocol) throws IOException {
    return journal.attach(client(memcached.address(), protocol));
  }

  List<Event> newEvents(KeyJournal journal) throws InterruptedException {
    assertThat(journal.flush(PATIENCE)).isTrue();
    return newEvents();
  }

  List<Command> newCommands(KeyJournal journal) throws InterruptedException {
    return newEvents(journal).stream().map(Command.class::cast).toList();
  }

  List<String> newSummaries(KeyJournal journal) throws InterruptedException {
    return newEvents(journal).stream().map(Site::summary).toList();
  }
}
