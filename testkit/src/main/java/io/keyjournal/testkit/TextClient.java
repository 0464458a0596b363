package io.keyjournal.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.keyjournal.core.Server;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** Another app's client: plain text commands, unknown to the journal. Reads leave the LRU alone. */
public final class TextClient implements AutoCloseable {

  /** An item as the server reports it. A {@code ttl} of -1 is never. */
  @SuppressWarnings("ArrayRecordComponent")
  public record Item(byte[] value, long flags, long ttl, long cas) {
    public String text() {
      return new String(value, UTF_8);
    }
  }

  private final SocketChannel channel;
  private final InputStream in;
  private final OutputStream out;

  public TextClient(Server server) {
    try {
      channel = SocketChannel.open(server.resolve());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    in = new BufferedInputStream(Channels.newInputStream(channel), 1 << 16);
    out = new BufferedOutputStream(Channels.newOutputStream(channel), 1 << 16);
  }

  /** Sends one line and returns the first line of the reply. */
  public String ask(String command) {
    write((command + "\r\n").getBytes(UTF_8));
    return readLine();
  }

  public void set(String key, long ttl, String value) {
    set(key, 0, ttl, value.getBytes(UTF_8));
  }

  public void set(String key, long flags, long ttl, byte[] value) {
    writeSet(key, flags, ttl, value, "");
    String reply = readLine();
    if (!reply.equals("STORED")) {
      throw new IllegalStateException("set " + key + ": " + reply);
    }
  }

  /** For bulk loads: buffers a set without a reply. Call {@link #sync} after the last. */
  public void setQuietly(String key, long flags, long ttl, byte[] value) {
    writeSet(key, flags, ttl, value, " noreply");
  }

  /** Returns once the server has handled everything sent. */
  public void sync() {
    String reply = ask("mn");
    if (!reply.equals("MN")) {
      throw new IllegalStateException(reply);
    }
  }

  public boolean delete(String key) {
    return ask("delete " + key).equals("DELETED");
  }

  public Optional<Item> get(String key) {
    String reply = ask("mg " + key + " v f t c u");
    if (reply.equals("EN")) {
      return Optional.empty();
    }
    String[] words = reply.split(" ", -1);
    if (!words[0].equals("VA")) {
      throw new IllegalStateException("mg " + key + ": " + reply);
    }
    try {
      byte[] value = in.readNBytes(Integer.parseInt(words[1]));
      in.skipNBytes(2);
      return Optional.of(new Item(value, number(words[2]), number(words[3]), number(words[4])));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** One number from {@code stats}, such as {@code curr_items}. */
  public long stat(String name) {
    Map<String, String> stats = new HashMap<>();
    for (String line = ask("stats"); !line.equals("END"); line = readLine()) {
      String[] words = line.split(" ", 3);
      stats.put(words[1], words[2]);
    }
    return Long.parseLong(stats.getOrDefault(name, "no such stat: " + name));
  }

  private static long number(String flag) {
    return Long.parseLong(flag.substring(1));
  }

  private void writeSet(String key, long flags, long ttl, byte[] value, String suffix) {
    String line = "set " + key + " " + flags + " " + ttl + " " + value.length + suffix + "\r\n";
    write(line.getBytes(UTF_8), value, new byte[] {'\r', '\n'});
  }

  private void write(byte[]... parts) {
    try {
      for (byte[] part : parts) {
        out.write(part);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private String readLine() {
    try {
      out.flush();
      ByteArrayOutputStream line = new ByteArrayOutputStream();
      for (int next = in.read(); next != '\n'; next = in.read()) {
        if (next < 0) {
          throw new IOException("the server closed the connection");
        }
        line.write(next);
      }
      return line.toString(UTF_8).stripTrailing();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() {
    try {
      channel.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
