package io.keyjournal.producer;

import io.keyjournal.recorder.contract.JournalingContract;
import io.keyjournal.recorder.contract.TestWriter;
import io.keyjournal.recorder.contract.WriterSite;
import java.io.IOException;
import net.rubyeye.xmemcached.exception.MemcachedException;
import net.rubyeye.xmemcached.utils.Protocol;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

@ParameterizedClass
@EnumSource(names = {"Text", "Binary"})
class LibraryJournalingTest extends JournalingContract {
  private final Protocol protocol;

  LibraryJournalingTest(Protocol protocol) {
    this.protocol = protocol;
  }

  @Override
  protected TestWriter start(WriterSite site) throws IOException {
    return LibraryWriter.start(site, protocol, Site.library(site));
  }

  @Override
  protected Class<MemcachedException> errorType() {
    return MemcachedException.class;
  }
}
