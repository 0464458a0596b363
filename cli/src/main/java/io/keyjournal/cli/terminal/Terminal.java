package io.keyjournal.cli.terminal;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.keyjournal.api.ApiJson;
import io.keyjournal.core.Printable;
import io.keyjournal.core.operation.Causes;
import io.keyjournal.core.operation.KeyJournalException;
import io.keyjournal.core.operation.Progress;
import java.io.BufferedOutputStream;
import java.io.BufferedReader;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.PrintStream;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jline.utils.Signals;

/** A command's streams and environment. Results go to standard output, and all else to error. */
public final class Terminal {
  /** Whoever read our output has gone, as {@code head} does, so there is nobody left to tell. */
  public static final class ClosedPipeException extends KeyJournalException {
    private static final long serialVersionUID = 1;

    ClosedPipeException(IOException cause) {
      super("the output was closed", cause);
    }
  }

  private record Failure(String error) {}

  private final InputStream in;
  private final OutputStream out;
  private final PrintStream err;
  private final Map<String, String> environment;
  private final Consumer<Runnable> onStop;
  private boolean json;
  private boolean printed;

  /** {@code onStop} takes what to do when the user asks the command to stop. */
  public Terminal(
      InputStream in,
      OutputStream out,
      OutputStream err,
      Map<String, String> environment,
      Consumer<Runnable> onStop) {
    this.in = in;
    this.out = new BufferedOutputStream(out, 1 << 16);
    this.err = new PrintStream(err, true, UTF_8);
    this.environment = environment;
    this.onStop = onStop;
  }

  public static Terminal ofProcess() {
    return new Terminal(
        System.in,
        new FileOutputStream(FileDescriptor.out),
        System.err,
        System.getenv(),
        Terminal::onSignal);
  }

  /** The first signal asks for a clean stop, and a second one ends the process. */
  private static void onSignal(Runnable stop) {
    AtomicBoolean asked = new AtomicBoolean();
    for (String signal : List.of("INT", "TERM")) {
      Signals.register(
          signal,
          () -> {
            if (asked.getAndSet(true)) {
              System.exit(1);
            }
            stop.run();
          });
    }
  }

  public Map<String, String> environment() {
    return environment;
  }

  public void onStop(Runnable stop) {
    onStop.accept(stop);
  }

  /** Does long work under a progress display. A signal cancels it. */
  public <T> T withProgress(Function<Progress, T> work) {
    try (ProgressDisplay display =
        new ProgressDisplay(err, Boolean.getBoolean("keyjournal.tty.err"))) {
      onStop(display::cancel);
      return work.apply(display);
    }
  }

  public void speakJson(boolean wanted) {
    json = wanted;
  }

  public boolean speaksJson() {
    return json;
  }

  /** Prints the record as JSON, or lets {@code forPeople} print it. */
  public void result(Object record, Runnable forPeople) {
    if (json) {
      text(jsonOf(record) + "\n");
    } else {
      forPeople.run();
    }
    flush();
  }

  /** JSON lets some characters stand that a terminal would obey, so these are escaped too. */
  public static String jsonOf(Object record) {
    byte[] bytes = ApiJson.bytes(record);
    String json = new String(bytes, UTF_8);
    if (Printable.isPlain(bytes)) {
      return json;
    }
    StringBuilder safe = new StringBuilder(json.length());
    json.codePoints()
        .forEach(
            character -> {
              if (Printable.isVisible(character)) {
                safe.appendCodePoint(character);
              } else {
                for (char unit : Character.toChars(character)) {
                  safe.append("\\u%04x".formatted((int) unit));
                }
              }
            });
    return safe.toString();
  }

  /** Prints one line of a result, escaping what a terminal would obey. */
  public void line(String text) {
    text(Printable.of(text) + "\n");
  }

  public void table(Table table) {
    table.lines().forEach(this::line);
  }

  /** Prints text that we made ourselves, as it is. */
  public void text(String text) {
    bytes(text.getBytes(UTF_8));
  }

  /** Prints a value: exactly for a pipe or a file, and escaped for a terminal. */
  public void value(byte[] value) {
    if (Boolean.getBoolean("keyjournal.tty.out")) {
      line(Printable.of(value));
    } else {
      bytes(value);
    }
  }

  private void bytes(byte[] bytes) {
    printed = true;
    try {
      out.write(bytes);
    } catch (IOException e) {
      throw unwritable(e);
    }
  }

  /** Standard output, for bytes that are not for people. */
  public OutputStream rawOutput() {
    return out;
  }

  public void flush() {
    try {
      out.flush();
    } catch (IOException e) {
      throw unwritable(e);
    }
  }

  private static KeyJournalException unwritable(IOException cause) {
    return "Broken pipe".equals(cause.getMessage())
        ? new ClosedPipeException(cause)
        : new KeyJournalException("cannot write the output: " + Causes.describe(cause), cause);
  }

  /** Tells the user something that is no part of the result. */
  public void remark(String text) {
    err.println(Printable.of(text));
  }

  /** Asks a question. The answer is empty if there is nobody to give one. */
  public Optional<String> ask(String question) {
    flush();
    err.print(Printable.of(question) + " ");
    err.flush();
    try {
      String answer = new BufferedReader(new InputStreamReader(in, UTF_8)).readLine();
      if (answer == null) {
        err.println();
      }
      return Optional.ofNullable(answer).map(String::strip);
    } catch (IOException e) {
      throw new KeyJournalException("cannot read the answer: " + Causes.describe(e), e);
    }
  }

  /** Says why the command failed. With {@code --json}, that is also its object if it has none. */
  public void failure(String message) {
    try {
      if (json && !printed) {
        text(jsonOf(new Failure(message)) + "\n");
      }
      flush();
    } catch (KeyJournalException unwritable) {
      // Standard error may still work, and the first failure is the one to tell.
    }
    remark("keyjournal: " + message);
  }
}
