package io.keyjournal.config;

import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import org.apache.commons.text.similarity.LevenshteinDistance;

/** How settings are spelled in a file and in the environment, and what a slip was meant to be. */
final class Names {
  static final String VARIABLE_PREFIX = "KEYJOURNAL_";
  static final String FILE_SUFFIX = "-file";

  /** Each path that can be given, with the setting that it fills. */
  static final Map<String, Setting> PATHS = paths();

  private Names() {}

  private static Map<String, Setting> paths() {
    Map<String, Setting> paths = new LinkedHashMap<>();
    for (Setting setting : Setting.values()) {
      paths.put(setting.path, setting);
      if (setting.shape.hasFileTwin()) {
        paths.put(setting.path.concat(FILE_SUFFIX), setting);
      }
    }
    return Collections.unmodifiableMap(paths);
  }

  static String variable(String path) {
    return VARIABLE_PREFIX.concat(
        path.toUpperCase(Locale.ROOT).replace('.', '_').replace('-', '_'));
  }

  static boolean isSection(String path) {
    return PATHS.keySet().stream().anyMatch(known -> known.startsWith(path + "."));
  }

  /** The path that a wrong one most likely stands for. */
  static String nearest(String wrong) {
    String typed = variable(wrong).substring(VARIABLE_PREFIX.length());
    return Collections.min(PATHS.keySet(), Comparator.comparingInt(path -> distance(typed, path)));
  }

  /** A name without its section, or a section without a name, is nearly right. */
  private static int distance(String typed, String path) {
    String whole = variable(path).substring(VARIABLE_PREFIX.length());
    LevenshteinDistance edits = LevenshteinDistance.getDefaultInstance();
    int best = 2 * edits.apply(typed, whole);
    for (int dot = path.indexOf('.'); dot > 0; dot = path.indexOf('.', dot + 1)) {
      best = Math.min(best, 1 + 2 * edits.apply(typed, whole.substring(0, dot)));
      best = Math.min(best, 1 + 2 * edits.apply(typed, whole.substring(dot + 1)));
    }
    return best;
  }
}
