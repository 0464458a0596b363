package io.keyjournal.wire.placement;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.keyjournal.core.Key;
import io.keyjournal.core.Server;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import java.util.stream.LongStream;

/**
 * Consistent hashing. Each server has points on a circle, at the hashes of {@code LABEL-0}, {@code
 * LABEL-1} and so on, and a key belongs to the first point at or after its own hash.
 */
final class HashRing implements Placement {
  private final List<Server> servers;
  private final ToLongFunction<byte[]> hash;
  private final long[] points;
  private final List<Server> owners = new ArrayList<>();

  private HashRing(
      List<Server> servers,
      Function<Server, String> label,
      int namesPerServer,
      Function<byte[], LongStream> pointsOfName,
      ToLongFunction<byte[]> hash) {
    this.servers = List.copyOf(servers);
    this.hash = hash;
    Map<Long, List<Server>> claims = new TreeMap<>();
    List<Map.Entry<String, Server>> labelled =
        servers.stream()
            .map(server -> Map.entry(label.apply(server), server))
            .sorted(Map.Entry.comparingByKey())
            .toList();
    for (Map.Entry<String, Server> server : labelled) {
      for (int i = 0; i < namesPerServer; i++) {
        for (long point :
            pointsOfName.apply((server.getKey() + "-" + i).getBytes(UTF_8)).toArray()) {
          claims.computeIfAbsent(point, p -> new ArrayList<>(1)).add(server.getValue());
        }
      }
    }
    points = claims.keySet().stream().mapToLong(Long::longValue).toArray();
    // Where servers share a point, this is the choice of Xmemcached's ketama.
    claims.forEach((point, rivals) -> owners.add(rivals.get((int) (point % rivals.size()))));
  }

  /** 160 points for each server, four from each MD5. */
  static HashRing ketama(List<Server> servers, Function<Server, String> label) {
    return new HashRing(servers, label, 40, KeyHashes::md5Words, KeyHashes::md5);
  }

  /** 100 points for each server, as libmemcached has. */
  static HashRing oneAtATime(List<Server> servers, Function<Server, String> label) {
    return new HashRing(
        servers,
        label,
        100,
        name -> LongStream.of(KeyHashes.oneAtATime(name)),
        KeyHashes::oneAtATime);
  }

  @Override
  public List<Server> servers() {
    return servers;
  }

  @Override
  public Server locate(Key key) {
    int found = Arrays.binarySearch(points, hash.applyAsLong(key.bytes()));
    return owners.get((found >= 0 ? found : -found - 1) % points.length);
  }
}
