package io.keyjournal.benchmarks;

/**
 * Every feature on one shape of cache, timed once. {@code backups=0}, {@code service=0} and {@code
 * library=0} leave a part out.
 */
record ShapeBenchmark(Shape usual) implements Benchmarks.Row {
  @Override
  public void run(Bench bench) throws Exception {
    Shape shape = usual.withItems(bench.size("items", usual.items()));
    try (ShapedPool pool = new ShapedPool(shape)) {
      bench.figure("loading it, over a bare socket", Bench.seconds(() -> pool.load(1)), "s");
      if (bench.size("backups", 1) > 0) {
        new ShapeBackups(bench, shape, pool).run();
      }
      if (bench.size("service", 1) > 0) {
        new ShapeService(bench, shape, pool).run();
      }
      if (bench.size("library", 1) > 0) {
        new ShapeLibrary(bench, shape, pool).run();
      }
    }
  }
}
