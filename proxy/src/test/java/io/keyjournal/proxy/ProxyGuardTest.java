package io.keyjournal.proxy;

import io.keyjournal.recorder.contract.GuardContract;
import io.keyjournal.recorder.contract.TestWriter;
import io.keyjournal.recorder.contract.WriterSite;
import java.io.IOException;
import java.net.URI;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

@ParameterizedClass
@EnumSource
class ProxyGuardTest extends GuardContract {
  private final ProxyWriter.Protocol protocol;

  ProxyGuardTest(ProxyWriter.Protocol protocol) {
    this.protocol = protocol;
  }

  @Override
  protected TestWriter start(WriterSite site, URI sink) {
    return new ProxyWriter(new TestProxy(site, sink, "proxy.hold=0s"), protocol);
  }

  @Override
  protected Class<? extends Exception> errorType() {
    return IOException.class;
  }
}
