package io.keyjournal.index;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.keyjournal.index.store.IndexJson;
import java.util.List;
import org.junit.jupiter.api.Test;

/** During an upgrade, nodes of two releases query each other. */
class PartitionQueryTest {
  @Test
  void aQueryKeepsItsNameBetweenNodes() {
    assertThat(sent(new PartitionQuery.Counters()))
        .isEqualTo("{\"application\":\"a\",\"partitions\":[0],\"question\":{\"@type\":\"Past\"}}");
    assertThat(sent(new PartitionQuery.Status())).contains("{\"@type\":\"Where\"}");
    assertThat(sent(new PartitionQuery.Totals())).contains("{\"@type\":\"Totals\"}");
  }

  private static String sent(PartitionQuery<?> query) {
    return new String(IndexJson.write(new QueryRouter.PeerRequest("a", List.of(0), query)), UTF_8);
  }
}
