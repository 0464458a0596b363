package io.keyjournal.proxy;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.keyjournal.core.Server;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.Socket;
import java.net.SocketException;
import java.nio.ByteBuffer;

/** A connection that sends any bytes. Each character of its strings is one byte. */
final class RawClient implements AutoCloseable {
  /** A reply of the binary protocol. */
  record Packet(
      int opcode, int status, int opaque, long cas, String extras, String key, String value) {}

  final Socket socket;
  private final InputStream in;
  private final OutputStream out;

  RawClient(Server server) throws IOException {
    this(new Socket(server.host(), server.port()));
  }

  RawClient(Socket socket) throws IOException {
    this.socket = socket;
    socket.setSoTimeout(60_000);
    socket.setTcpNoDelay(true);
    in = new BufferedInputStream(socket.getInputStream(), 1024);
    out = new BufferedOutputStream(socket.getOutputStream(), 1024);
  }

  static String packet(int opcode, int opaque, long cas, String extras, String key, String value) {
    ByteBuffer header = ByteBuffer.allocate(24).put((byte) 0x80).put((byte) opcode);
    header.putShort((short) key.length()).put((byte) extras.length()).position(8);
    header.putInt(extras.length() + key.length() + value.length()).putInt(opaque).putLong(cas);
    return new String(header.array(), ISO_8859_1) + extras + key + value;
  }

  static String ints(int... numbers) {
    ByteBuffer bytes = ByteBuffer.allocate(4 * numbers.length);
    bytes.asIntBuffer().put(numbers);
    return new String(bytes.array(), ISO_8859_1);
  }

  static ByteBuffer buffer(String bytes) {
    return ByteBuffer.wrap(bytes.getBytes(ISO_8859_1));
  }

  RawClient send(String bytes) throws IOException {
    out.write(bytes.getBytes(ISO_8859_1));
    out.flush();
    return this;
  }

  /** Sends a line, and returns the first of the reply. */
  String ask(String line) throws IOException {
    return send(line + "\r\n").line();
  }

  String line() throws IOException {
    return through("\n").stripTrailing();
  }

  String through(String end) throws IOException {
    StringBuilder text = new StringBuilder();
    while (text.indexOf(end, text.length() - end.length()) < 0) {
      int next = in.read();
      if (next < 0) {
        throw new EOFException("closed after: " + text);
      }
      text.append((char) next);
    }
    return text.toString();
  }

  String read(int length) throws IOException {
    byte[] bytes = in.readNBytes(length);
    if (bytes.length < length) {
      throw new EOFException();
    }
    return new String(bytes, ISO_8859_1);
  }

  Packet packet() throws IOException {
    ByteBuffer header = buffer(read(24));
    String extras = read(header.get(4));
    String key = read(header.getShort(2));
    String value = read(header.getInt(8) - extras.length() - key.length());
    return new Packet(
        header.get(1) & 0xff,
        header.getShort(6),
        header.getInt(12),
        header.getLong(16),
        extras,
        key,
        value);
  }

  /** All that comes until the other side closes. */
  String rest() throws IOException {
    StringBuilder text = new StringBuilder();
    try {
      for (int next; (next = in.read()) >= 0; ) {
        text.append((char) next);
      }
    } catch (SocketException reset) {
      // A side that closes with unread input resets the connection.
    }
    return text.toString();
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }
}
