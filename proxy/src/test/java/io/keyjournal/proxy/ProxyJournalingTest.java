package io.keyjournal.proxy;

import io.keyjournal.recorder.contract.JournalingContract;
import io.keyjournal.recorder.contract.TestWriter;
import io.keyjournal.recorder.contract.WriterSite;
import java.io.IOException;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

@ParameterizedClass
@EnumSource
class ProxyJournalingTest extends JournalingContract {
  private final ProxyWriter.Protocol protocol;

  ProxyJournalingTest(ProxyWriter.Protocol protocol) {
    this.protocol = protocol;
  }

  @Override
  protected TestWriter start(WriterSite site) {
    return new ProxyWriter(new TestProxy(site, "proxy.source=shop"), protocol);
  }

  @Override
  protected Class<? extends Exception> errorType() {
    return IOException.class;
  }
}
