package io.keyjournal.benchmarks;

import io.keyjournal.embedded.LocalMemcached;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The servers of a shape. Items go to them two by two, so each has sessions and pages. */
final class ShapedPool implements AutoCloseable {
  private final Shape shape;
  private final List<LocalMemcached> servers;

  /** Starts empty. */
  ShapedPool(Shape shape) {
    this.shape = shape;
    servers = Stream.generate(Bench::emptyServer).limit(shape.servers()).toList();
  }

  /** Writes every nth item, without the library. */
  void load(int every) {
    for (int place = 0; place < servers.size(); place++) {
      int server = place;
      IntStream numbers = IntStream.iterate(0, i -> i < shape.items(), i -> i + every);
      shape.load(servers.get(server), numbers.filter(i -> i / 2 % servers.size() == server));
    }
  }

  List<String> addresses() {
    return servers.stream().map(LocalMemcached::address).toList();
  }

  String list() {
    return String.join(",", addresses());
  }

  long items() {
    return servers.stream().mapToLong(Bench::itemsIn).sum();
  }

  void restart() {
    servers.forEach(LocalMemcached::restart);
  }

  @Override
  public void close() {
    servers.forEach(LocalMemcached::close);
  }
}
