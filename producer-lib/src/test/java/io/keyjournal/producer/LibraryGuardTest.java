package io.keyjournal.producer;

import io.keyjournal.recorder.contract.GuardContract;
import io.keyjournal.recorder.contract.TestWriter;
import io.keyjournal.recorder.contract.WriterSite;
import java.io.IOException;
import java.net.URI;
import net.rubyeye.xmemcached.exception.MemcachedException;
import net.rubyeye.xmemcached.utils.Protocol;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

@ParameterizedClass
@EnumSource(names = {"Text", "Binary"})
class LibraryGuardTest extends GuardContract {
  private final Protocol protocol;

  LibraryGuardTest(Protocol protocol) {
    this.protocol = protocol;
  }

  @Override
  protected TestWriter start(WriterSite site, URI sink) throws IOException {
    return LibraryWriter.start(
        site, protocol, Site.library(site).guard("session:*", sink).guardTimeout(Site.PATIENCE));
  }

  @Override
  protected Class<MemcachedException> errorType() {
    return MemcachedException.class;
  }
}
