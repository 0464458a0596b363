package io.keyjournal.faults.model;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.MappingIterator;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** One process's notes, as JSON lines. Nothing is buffered, so they outlast a kill. Thread-safe. */
public final class HistoryLog implements AutoCloseable {
  private static final ObjectMapper JSON =
      JsonMapper.builder().registerSubtypes(HistoryEntry.class.getPermittedSubclasses()).build();

  private final FileOutputStream file;

  public HistoryLog(Path directory, String owner) throws IOException {
    file = new FileOutputStream(directory.resolve(owner + ".jsonl").toFile(), true);
  }

  public synchronized void add(HistoryEntry note) {
    try {
      file.write((JSON.writeValueAsString(note) + "\n").getBytes(UTF_8));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Every process's notes, but for a line that a kill cut short. */
  public static RunHistory readAll(Path directory) {
    List<HistoryEntry> notes = new ArrayList<>();
    try (DirectoryStream<Path> files = Files.newDirectoryStream(directory, "*.jsonl")) {
      for (Path path : files) {
        byte[] text = Files.readAllBytes(path);
        int whole = text.length;
        while (whole > 0 && text[whole - 1] != '\n') {
          whole--;
        }
        try (MappingIterator<HistoryEntry> lines =
            JSON.readerFor(HistoryEntry.class).readValues(text, 0, whole)) {
          lines.readAll(notes);
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return new RunHistory(notes);
  }

  @Override
  public void close() throws IOException {
    file.close();
  }
}
