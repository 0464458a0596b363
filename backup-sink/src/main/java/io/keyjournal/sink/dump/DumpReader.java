package io.keyjournal.sink.dump;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.keyjournal.core.Deadline;
import io.keyjournal.core.Key;
import io.keyjournal.core.operation.KeyJournalException;
import io.keyjournal.sink.store.SnapshotEntry;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Reads {@code add KEY FLAGS EXPIRY BYTES} lines, each followed by its value. Messages name a line
 * and never quote it, since it may be part of a value.
 */
final class DumpReader {
  static final int MAX_VALUE_BYTES = 64 << 20;
  private static final int MAX_LINE_BYTES = 1024;
  private static final String BYTE_ORDER_MARK = "\u00EF\u00BB\u00BF";
  private static final Pattern COMMAND =
      Pattern.compile(
          "(?:"
              + BYTE_ORDER_MARK
              + ")?[ \\t]*+(?:add|set) ++([^ \\r\\n\\x00]++) ++(\\d{1,18})"
              + " ++(-?\\d{1,18}) ++(\\d{1,18})(?: ++noreply)?[ \\t]*+(\\r{0,2}\\n)");

  /** Blank lines, comments, what the script says on standard error, and a last word for nc. */
  private static final Pattern CHATTER =
      Pattern.compile(
          "(?d)(?:"
              + BYTE_ORDER_MARK
              + ")?[ \\t]*+"
              + "(?:#.*|Dumping (?:memcache|bucket) .*|Number of (?:buckets|items).*|quit|\\x1A)?\\s*");

  private final InputStream in;
  private final String name;
  private final long nowMillis;
  private final byte[] line = new byte[MAX_LINE_BYTES];
  private final SnapshotEntry entry = new SnapshotEntry();
  private long linesRead;
  private long itemLine;

  /** An expiry of up to 30 days, which the script never writes, counts from {@code nowMillis}. */
  DumpReader(InputStream in, String name, long nowMillis) {
    this.in = new BufferedInputStream(in, 1 << 16);
    this.name = name;
    this.nowMillis = nowMillis;
  }

  /** The current item, valid until the next is read. */
  SnapshotEntry entry() {
    return entry;
  }

  boolean next() throws IOException {
    for (String text = readLine(); !text.isEmpty(); text = readLine()) {
      Matcher command = COMMAND.matcher(text);
      if (command.matches()) {
        readItem(command);
        return true;
      }
      if (!CHATTER.matcher(text).matches()) {
        throw refusal(diagnose(text));
      }
    }
    return false;
  }

  /** The next line with its ending, a character for each byte; empty at the end of the file. */
  private String readLine() throws IOException {
    itemLine = ++linesRead;
    in.mark(line.length);
    int available = in.readNBytes(line, 0, line.length);
    int length = 0;
    while (length < available && (length == 0 || line[length - 1] != '\n')) {
      length++;
    }
    in.reset();
    in.skipNBytes(length);
    if (length == line.length) {
      throw refusal(diagnose(new String(line, ISO_8859_1)));
    }
    return new String(line, 0, length, ISO_8859_1);
  }

  private static String diagnose(String text) {
    if (text.startsWith("\u00FF\u00FE") || text.startsWith("\u00FE\u00FF")) {
      return "the file is UTF-16, as PowerShell's > writes it, and that changed its values";
    }
    if (text.startsWith("\u001F\u008B")) {
      return "the file is compressed with gzip: give it a name that ends in .gz";
    }
    return text.endsWith("\n") || text.length() == MAX_LINE_BYTES
        ? "expected 'add KEY FLAGS EXPIRY BYTES', as 'memcached-tool HOST dump' writes it"
        : "the file is cut short, or is not what 'memcached-tool HOST dump' writes";
  }

  private void readItem(Matcher command) throws IOException {
    byte[] key = command.group(1).getBytes(ISO_8859_1);
    long flags = Long.parseLong(command.group(2));
    long expiry = Long.parseLong(command.group(3));
    long size = Long.parseLong(command.group(4));
    require(key.length <= Key.MAX_LENGTH, "the key is longer than " + Key.MAX_LENGTH + " bytes");
    require(flags <= 0xFFFF_FFFFL, "the flags do not fit in 32 bits");
    require(expiry == (int) expiry, "the expiry is not a time that memcached takes");
    require(size <= MAX_VALUE_BYTES, "the value is larger than 64 MiB");
    byte[] value = readValue((int) size, command.group(5).getBytes(ISO_8859_1));
    entry.start(SnapshotEntry.Kind.ITEM, key, 0, key.length).value(value, 0, value.length);
    entry.flags((int) flags).expiresAt(Deadline.ofTtl((int) expiry, nowMillis).epochMillis());
  }

  /**
   * A value with line endings in it must end just as its command did: if they were converted or
   * padded, it will not.
   */
  private byte[] readValue(int size, byte[] ending) throws IOException {
    byte[] value = in.readNBytes(size);
    require(value.length == size, "the file is cut short in this item's value");
    boolean isOneLine = true;
    linesRead++;
    for (byte next : value) {
      isOneLine &= next != '\n' && next != '\r';
      linesRead += next == '\n' ? 1 : 0;
    }
    require(
        isOneLine ? skipToNextLine() : endsIn(ending, value),
        "the value does not have its stated length: an editor or a copy in text mode changed it");
    return value;
  }

  private boolean skipToNextLine() throws IOException {
    int next = in.read();
    while (next == ' ' || next == '\t' || next == '\r') {
      next = in.read();
    }
    return next == '\n' || next == -1;
  }

  private boolean endsIn(byte[] ending, byte[] value) throws IOException {
    byte[] after = in.readNBytes(ending.length);
    boolean tookItsEnding = value[value.length - 1] == '\n';
    return Arrays.equals(after, ending) || (after.length == 0 && !tookItsEnding);
  }

  private void require(boolean condition, String fault) {
    if (!condition) {
      throw refusal(fault);
    }
  }

  private KeyJournalException refusal(String fault) {
    return new KeyJournalException(name + ", line " + itemLine + ": " + fault);
  }
}
