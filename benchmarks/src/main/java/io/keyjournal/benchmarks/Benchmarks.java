package io.keyjournal.benchmarks;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Runs the named rows, or all. An argument such as {@code items=1000} sets a size. */
public final class Benchmarks {
  private Benchmarks() {}

  public static void main(String[] arguments) throws Exception {
    SortedMap<String, String> classes = classesByRow();
    List<String> rows = new ArrayList<>();
    Map<String, Integer> sizes = new HashMap<>();
    for (String argument : arguments) {
      if (argument.matches("[\\w-]+=\\d{1,9}")) {
        String[] size = argument.split("=", 2);
        sizes.put(size[0], Integer.valueOf(size[1]));
      } else if (classes.containsKey(argument)) {
        rows.add(argument);
      } else {
        System.err.println("'" + argument + "' is not NAME=SIZE or one of " + classes.keySet());
        System.exit(2);
      }
    }
    for (String row : rows.isEmpty() ? classes.keySet() : rows) {
      System.out.println(row);
      try (Bench bench = new Bench(sizes)) {
        Class.forName(classes.get(row))
            .asSubclass(Benchmark.class)
            .getDeclaredConstructor()
            .newInstance()
            .run(bench);
      }
    }
    // A fixture's broker would keep the JVM alive.
    System.exit(0);
  }

  private static SortedMap<String, String> classesByRow() throws Exception {
    Path directory = Path.of(Benchmarks.class.getResource("Benchmarks.class").toURI()).getParent();
    SortedMap<String, String> classes = new TreeMap<>();
    try (Stream<Path> files = Files.list(directory)) {
      files
          .map(file -> file.getFileName().toString())
          .filter(name -> name.matches("\\w+Benchmark\\.class"))
          .map(name -> name.replace("Benchmark.class", ""))
          .forEach(
              name ->
                  classes.put(
                      name.replaceAll("(?<=.)[A-Z]", "-$0").toLowerCase(Locale.ROOT),
                      Benchmarks.class.getPackageName() + "." + name + "Benchmark"));
    }
    return classes;
  }
}
