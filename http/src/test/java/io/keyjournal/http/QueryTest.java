package io.keyjournal.http;

import static org.assertj.core.api.Assertions.assertThat;

import io.keyjournal.api.Route;
import io.keyjournal.api.client.ApiRequest;
import java.net.URI;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Size;

class QueryTest {
  @Property(seed = "8711", tries = 300)
  void anyKeySurvivesEncodingAndForwarding(@ForAll @Size(min = 1, max = 250) byte[] bytes) {
    ApiRequest empty = new ApiRequest(Route.KEY);
    Query query = new Query(empty.with("key", bytes).query(), List.of("key"));
    Query forwarded =
        new Query(URI.create("/?" + query.addTo(empty).query()).getRawQuery(), List.of("key"));

    assertThat(forwarded.key().bytes()).isEqualTo(bytes);
  }
}
