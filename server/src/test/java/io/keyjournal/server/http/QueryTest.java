package io.keyjournal.server.http;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.URI;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Size;

class QueryTest {
  @Property(seed = "8711", tries = 300)
  void anyKeySurvivesEncodingAndForwarding(@ForAll @Size(min = 1, max = 250) byte[] bytes) {
    Query query = new Query("key=" + Query.encode(bytes), List.of("key"));
    Query forwarded = new Query(URI.create("/" + query.encoded()).getRawQuery(), List.of("key"));

    assertThat(forwarded.key().bytes()).isEqualTo(bytes);
  }
}
