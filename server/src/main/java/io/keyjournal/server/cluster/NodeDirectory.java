package io.keyjournal.server.cluster;

import static java.util.Objects.requireNonNull;

import io.keyjournal.api.Role;
import io.keyjournal.core.operation.UnavailableException;
import io.keyjournal.journal.Journal;
import io.keyjournal.journal.KafkaFailures;
import java.net.URI;
import java.net.URISyntaxException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.clients.admin.ConsumerGroupDescription;
import org.apache.kafka.common.errors.GroupIdNotFoundException;

/** The pool's nodes, as Kafka's consumer groups list them. Thread-safe. */
public final class NodeDirectory {
  private static final Duration TRUSTED_FOR = Duration.ofSeconds(10);

  private record Known(List<URI> nodes, Instant until) {}

  private final Journal journal;
  private final Map<Role, Known> known = new ConcurrentHashMap<>();

  public NodeDirectory(Journal journal) {
    this.journal = journal;
  }

  /** The nodes of a role, at least one, as they were a few seconds ago at most. */
  public List<URI> require(Role role) {
    Known cached = known.get(role);
    if (cached != null && Instant.now().isBefore(cached.until)) {
      return cached.nodes;
    }
    List<URI> nodes = ask(role);
    if (nodes.isEmpty()) {
      throw new UnavailableException(
          "no %s node of the pool %s is running: start one with 'serve --role %s'"
              .formatted(role, journal.config().pool(), role));
    }
    known.put(role, new Known(nodes, Instant.now().plus(TRUSTED_FOR)));
    return nodes;
  }

  /** Notes that a node did not answer: it is tried last, and Kafka is asked again soon. */
  public void doubt(Role role, URI node) {
    known.computeIfPresent(
        role,
        (unused, old) ->
            new Known(
                old.nodes.stream().sorted(Comparator.comparing(node::equals)).toList(),
                Collections.min(List.of(old.until, Instant.now().plusMillis(500)))));
  }

  /** Empty for a member that is no node, such as a console consumer in the wrong group. */
  private static Optional<URI> address(String clientId) {
    try {
      return Optional.of(new URI(clientId.split("#", 2)[0])).filter(url -> url.getHost() != null);
    } catch (URISyntaxException e) {
      return Optional.empty();
    }
  }

  private List<URI> ask(Role role) {
    String group = Membership.group(journal.config().pool(), role);
    try {
      ConsumerGroupDescription description =
          requireNonNull(
              KafkaFailures.await(
                      journal.config(),
                      journal.admin().describeConsumerGroups(List.of(group)).all())
                  .get(group));
      List<URI> nodes = new ArrayList<>();
      description.members().forEach(member -> address(member.clientId()).ifPresent(nodes::add));
      Collections.shuffle(nodes);
      return List.copyOf(nodes);
    } catch (UnavailableException e) {
      if (e.getCause() instanceof GroupIdNotFoundException) {
        return List.of();
      }
      throw e;
    }
  }
}
