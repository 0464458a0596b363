package io.keyjournal.proxy;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.keyjournal.wire.Login;
import io.netty.buffer.ByteBuf;
import java.security.MessageDigest;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Stands before the text parser until the client has logged in, as to {@code memcached -Y}. */
final class LoginParser extends RequestParser {
  private final Login login;
  private final TextLine line;
  private final TextParser afterwards;
  private boolean loggedIn;

  LoginParser(Routing routing, TextLine line, Login login) {
    super(routing);
    this.login = login;
    this.line = line;
    afterwards = new TextParser(routing, line);
  }

  @Override
  int heldBytes() {
    return afterwards.heldBytes();
  }

  @Override
  @Nullable ProxyRequest parse(ByteBuf in, int maxKeys) {
    if (loggedIn) {
      return afterwards.next(in, maxKeys);
    }
    int length = TextLine.lengthIn(in, 0);
    if (length == 0) {
      return in.readableBytes() > TextParser.MAX_LINE ? TextParser.hangUp() : null;
    }
    line.load(in, length);
    long size = line.count() >= 5 && line.is(0, "set") ? line.unsigned(4, 0) : -1;
    if (size < 0 || line.isMalformed()) {
      in.skipBytes(length);
      return TextParser.reply("CLIENT_ERROR unauthenticated");
    }
    if (size > TextParser.MAX_LINE) {
      return TextParser.hangUp();
    }
    if (in.readableBytes() < length + size + 2) {
      return null;
    }
    return TextParser.reply(
        check(in.skipBytes(length).readCharSequence((int) size + 2, UTF_8).toString()));
  }

  private String check(String value) {
    if (!value.endsWith("\r\n")) {
      return "CLIENT_ERROR bad command line termination";
    }
    List<String> words =
        Stream.of(value.substring(0, value.length() - 2).split(" ", -1))
            .filter(word -> !word.isEmpty())
            .toList();
    if (words.size() < 2) {
      return "CLIENT_ERROR bad authentication token format";
    }
    loggedIn =
        MessageDigest.isEqual(
            (words.get(0) + " " + words.get(1)).getBytes(UTF_8),
            (login.user() + " " + login.password()).getBytes(UTF_8));
    return loggedIn ? "STORED" : "CLIENT_ERROR authentication failure";
  }
}
