package io.keyjournal.benchmarks;

/** One row of the speed table. The class {@code AppSetsBenchmark} is the row {@code app-sets}. */
interface Benchmark {
  void run(Bench bench) throws Exception;
}
