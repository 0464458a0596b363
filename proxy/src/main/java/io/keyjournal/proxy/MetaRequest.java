package io.keyjournal.proxy;

import static io.keyjournal.proxy.TextLine.bytesOf;

import io.keyjournal.core.Deadline;
import io.keyjournal.recorder.CacheItem;
import io.keyjournal.recorder.Mutation.Kind;
import io.keyjournal.recorder.WriteOutcome;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.net.ProtocolException;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;

/** A meta command with a key. */
final class MetaRequest extends TextRequest {
  /** The command's second letter. */
  final char command;

  /** Whether the proxy put an {@code f} first among the flags, to tell a lease from a value. */
  boolean addedFlags;

  MetaRequest(char command) {
    this.command = command;
  }

  @Override
  int nextPiece(ByteBuf in, TextLine line) throws ProtocolException {
    int length = lineLength(in);
    if (length == 0) {
      return 0;
    }
    line.load(in, length);
    boolean hasValue = line.is(0, "VA");
    int whole = hasValue ? withValue(in, line, length, 1) : length;
    if (whole == 0) {
      return 0;
    }
    WriteOutcome replied = outcomeOf(line);
    hit = replied == WriteOutcome.APPLIED;
    hidden = quiet && (command == 'g' ? replied == WriteOutcome.NOT_FOUND : hit);
    outcome = replied;
    if (command != 'g' || !hit) {
      return whole;
    }
    // Whoever creates an item is told that it has won, and a stale item says that it is.
    if (kind == Kind.UPDATE_OR_CREATE && (line.flag(1, 'W') < 0 || line.flag(1, 'X') >= 0)) {
      outcome = WriteOutcome.EXISTS;
    }
    if (route != RequestParser.Routing.GUARDED) {
      return whole;
    }
    int casToken = line.flag(1, 'c');
    cas = casToken < 0 ? 0 : line.unsigned(casToken, 1);
    int flagsToken = line.flag(1, 'f');
    flags = flagsToken < 0 ? 0 : (int) line.unsigned(flagsToken, 1);
    return addedFlags && flagsToken > 0 ? whole - remove(in, line, flagsToken) : whole;
  }

  /** A key that was stored in binary is echoed as it is, even if it has a newline. */
  private int lineLength(ByteBuf in) {
    int length = TextLine.lengthIn(in, 0);
    int newline = key.length - 1;
    while (newline >= 0 && key[newline] != '\n') {
      newline--;
    }
    if (length == 0 || newline < 0) {
      return length;
    }
    String echo = (command == 'e' ? "ME " : " k") + textOf(key);
    int start = length - 1 - echo.indexOf('\n');
    ByteBuf expected = Unpooled.wrappedBuffer(bytesOf(echo));
    if (start < 0
        || !ByteBufUtil.equals(in, in.readerIndex() + start, expected, 0, length - start)) {
      return length;
    }
    return in.readableBytes() <= start + echo.length()
        ? 0
        : TextLine.lengthIn(in, start + echo.length());
  }

  /** Moves the start of the line over a token; returns by how much. */
  private int remove(ByteBuf in, TextLine line, int token) {
    int gone = line.length(token) + 1;
    byte[] before = ByteBufUtil.getBytes(in, in.readerIndex(), line.start(token) - 1);
    in.skipBytes(gone).setBytes(in.readerIndex(), before);
    valueAt -= gone;
    return gone;
  }

  /** The tokens of the line that the server is sent. */
  private List<String> tokens() {
    int end = 0;
    while (frame[end] != '\n') {
      end++;
    }
    return List.of(textOf(Arrays.copyOf(frame, end - 1)).split(" ", -1));
  }

  /** The flags of a reply, in the order in which they were asked for. */
  private String echo(Function<Character, String> others) {
    List<String> tokens = tokens();
    List<String> asked = tokens.subList(command == 's' || addedFlags ? 3 : 2, tokens.size());
    boolean base64 = asked.stream().anyMatch(flag -> flag.startsWith("b"));
    return asked.stream()
        .map(
            flag ->
                switch (flag.charAt(0)) {
                  case 'O' -> " " + flag;
                  case 'k' -> " k" + tokens.get(1) + (base64 ? " b" : "");
                  default -> others.apply(flag.charAt(0));
                })
        .collect(Collectors.joining());
  }

  @Override
  byte[] refusal(WriteOutcome why) {
    String code;
    if (command == 'g') {
      code = "EN";
    } else if (why == WriteOutcome.EXISTS) {
      code = kind == Kind.ADD ? "NS" : "EX";
    } else {
      code = command == 's' && kind != Kind.CAS ? "NS" : "NF";
    }
    return quiet && command == 'g'
        ? NOTHING
        : bytesOf(code + echo(flag -> flag == 'c' && command == 's' ? " c0" : "") + "\r\n");
  }

  @Override
  byte[] found(CacheItem item) {
    byte[] value = item.value();
    String asked =
        echo(
            flag ->
                switch (flag) {
                  case 'f' -> " f" + Integer.toUnsignedString(item.flags());
                  case 'c' -> " c" + Long.toUnsignedString(item.cas());
                  case 's' -> " s" + value.length;
                  case 't' -> " t" + secondsLeft(item);
                  case 'h', 'l' -> " " + flag + "0";
                  default -> "";
                });
    return tokens().stream().skip(2).anyMatch(flag -> flag.startsWith("v"))
        ? block("VA " + value.length + asked, value, 0, value.length)
        : bytesOf("HD" + asked + "\r\n");
  }

  private static long secondsLeft(CacheItem item) {
    long now = System.currentTimeMillis();
    Deadline deadline = Deadline.ofTtl(item.ttl(), now);
    return deadline.isNever() ? -1 : Math.max(0, deadline.epochMillis() - now) / 1000;
  }

  /** A quiet meta command hides only what is expected. */
  @Override
  byte[] error(String reason) {
    return errorLine(reason);
  }

  /** A get that creates changes no item that exists. */
  @Override
  ProxyRequest withoutCreating() {
    if (command == 'g') {
      return this;
    }
    MetaRequest other = new MetaRequest(command);
    other.frame = frame.clone();
    List<String> tokens = tokens();
    for (int token = 0, at = 0; token < tokens.size(); at += tokens.get(token++).length() + 1) {
      if (token > 1 && tokens.get(token).startsWith("N")) {
        Arrays.fill(other.frame, at, at + tokens.get(token).length(), (byte) ' ');
      }
    }
    other.kind = Kind.UPDATE;
    other.quiet = quiet;
    other.key = key;
    return other;
  }

  @Override
  ProxyRequest asCas(long expected) {
    List<String> tokens = tokens();
    String kept =
        tokens.stream()
            .skip(3)
            .filter(flag -> !flag.startsWith("M") && !flag.startsWith("C"))
            .map(flag -> " " + flag)
            .collect(Collectors.joining());
    return withLine(
        new MetaRequest(command),
        String.join(" ", tokens.subList(0, 3)) + kept + " C" + Long.toUnsignedString(expected));
  }
}
