package io.keyjournal.proxy;

import static io.keyjournal.proxy.TextLine.bytesOf;
import static io.keyjournal.proxy.TextParser.BAD_FORMAT;
import static io.keyjournal.proxy.TextParser.reply;

import io.keyjournal.core.Key;
import io.keyjournal.proxy.ProxyRequest.Change;
import io.keyjournal.proxy.RequestParser.Routing;
import io.keyjournal.recorder.Mutation.Kind;
import io.netty.buffer.ByteBuf;
import java.util.Base64;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One meta command. Flags differ between versions, so the server judges them: whatever it makes of
 * one, it sends one reply, and takes the value of an {@code ms}.
 */
final class MetaParser {
  private static final int MAX_TOKENS = 19;
  private static final int MAX_OPAQUE = 32;
  private static final Pattern NOT_BASE64 = Pattern.compile("[^A-Za-z0-9+/=]");

  private final TextParser parser;
  private final TextLine line;
  private final char command;
  private final int firstFlag;

  MetaParser(TextParser parser, TextLine line) {
    this.parser = parser;
    this.line = line;
    command = line.text(0).charAt(1);
    firstFlag = command == 's' ? 3 : 2;
  }

  /** Null if a value is awaited. */
  @Nullable ProxyRequest parse(ByteBuf in) {
    if (command == 'n') {
      return reply("MN");
    }
    if ("gsdae".indexOf(command) < 0 || (line.count() < 2 && command != 'e')) {
      return reply("ERROR");
    }
    if (line.count() < firstFlag || line.length(1) > Key.MAX_LENGTH) {
      return reply(BAD_FORMAT);
    }
    if (line.count() > MAX_TOKENS && command != 'e') {
      return tooManyFlags();
    }
    int size = command == 's' ? line.signed(2, 0) : -1;
    if (command == 's' && (line.isMalformed() || !TextParser.isSize(size))) {
      return reply(BAD_FORMAT);
    }
    boolean base64 = command == 'e' ? line.is(2, "b") : flag('b') >= 0;
    byte[] key = base64 ? decode(line.text(1)) : line.copy(1);
    String fault = fault(key);
    if (fault != null) {
      parser.toSkip = command == 's' ? size + 2L : 0;
      return reply(fault);
    }
    String name = base64 ? Base64.getEncoder().encodeToString(key) : line.text(1);
    if (command == 's' && parser.skipsValue(size)) {
      MetaRequest delete = new MetaRequest('d');
      parser.setKey(delete, key);
      return delete.deletingInstead(
          bytesOf("md " + name + (base64 ? " b\r\n" : "\r\n")),
          bytesOf(TextParser.TOO_LARGE + "\r\n"));
    }
    MetaRequest request = describe(key);
    if (request.addedFlags && !request.quiet && line.count() == MAX_TOKENS) {
      return tooManyFlags();
    }
    String head = loudLine(request, name, size, base64);
    if (head.length() > TextParser.MAX_LINE - 32) {
      return TextParser.hangUp();
    }
    if (command == 's') {
      return parser.withValue(request, head, in, size);
    }
    request.frame = bytesOf(head + "\r\n");
    return request;
  }

  private ProxyRequest tooManyFlags() {
    return reply("CLIENT_ERROR options flags " + (command == 'g' ? "are too long" : "too long"));
  }

  private int flag(char letter) {
    return line.flag(firstFlag, letter);
  }

  /** Empty if it is no key. memcached skips what is not of the alphabet, and demands padding. */
  private static byte[] decode(String text) {
    String letters = NOT_BASE64.matcher(text).replaceAll("");
    try {
      return letters.length() % 4 == 0 ? Base64.getDecoder().decode(letters) : new byte[0];
    } catch (IllegalArgumentException e) {
      return new byte[0];
    }
  }

  /** The errors that cannot be left to the server. */
  private @Nullable String fault(byte[] key) {
    if (command == 'e') {
      return key.length == 0 ? BAD_FORMAT : null;
    }
    boolean quietTwice = flag('q') >= 0 && line.flag(flag('q') + 1, 'q') >= 0;
    if (quietTwice || key.length == 0) {
      return command == 'd' || command == 'a'
          ? "CLIENT_ERROR invalid or duplicate flag"
          : "CLIENT_ERROR " + (quietTwice ? "duplicate flag" : "error decoding key");
    }
    // The server would find this out only after it has changed the item.
    return flag('O') >= 0 && line.length(flag('O')) > MAX_OPAQUE
        ? "CLIENT_ERROR opaque token too long"
        : null;
  }

  private MetaRequest describe(byte[] key) {
    MetaRequest request = new MetaRequest(command);
    parser.setKey(request, key);
    if (command == 'e') {
      return request;
    }
    request.quiet = flag('q') >= 0;
    request.reads = command == 'g';
    request.flags = flag('F') < 0 ? 0 : (int) line.unsigned(flag('F'), 1);
    request.cas = flag('C') < 0 ? 0 : line.unsigned(flag('C'), 1);
    Integer ttl = flag('T') < 0 ? null : line.signed(flag('T'), 1);
    boolean creates = flag('N') >= 0;
    Kind update = creates ? Kind.UPDATE_OR_CREATE : Kind.UPDATE;
    request.kind =
        switch (command) {
          case 's' -> storeKind(update);
          case 'a' -> update;
          // One that only marks the item as stale means just as much that its value must go.
          case 'd' -> Kind.DELETE;
          default -> creates ? update : ttl == null ? null : Kind.TOUCH;
        };
    if (request.kind == update) {
      request.ttl = creates ? line.signed(flag('N'), 1) : 0;
      request.touch = command == 's' ? null : ttl;
      describeChange(request);
    } else if (ttl != null) {
      request.ttl = ttl;
    }
    request.addedFlags = command == 'g' && request.route == Routing.GUARDED && flag('f') < 0;
    return request;
  }

  private void describeChange(MetaRequest request) {
    if (command == 's') {
      request.change = mode().equals("MA") ? Change.APPEND : Change.PREPEND;
    } else if (command == 'a') {
      request.change =
          mode().equals("MD") || mode().equals("M-") ? Change.DECREMENT : Change.INCREMENT;
      request.delta = flag('D') < 0 ? 1 : line.unsigned(flag('D'), 1);
      request.initial = flag('J') < 0 ? 0 : line.unsigned(flag('J'), 1);
    }
  }

  private String mode() {
    return flag('M') < 0 ? "" : line.text(flag('M'));
  }

  private Kind storeKind(Kind update) {
    return switch (mode()) {
      case "ME" -> Kind.ADD;
      case "MA", "MP" -> update;
      case "MR" -> flag('C') < 0 ? Kind.REPLACE : Kind.CAS;
      default -> flag('C') < 0 ? Kind.SET : Kind.CAS;
    };
  }

  private String loudLine(MetaRequest request, String key, int size, boolean base64) {
    StringBuilder head = new StringBuilder(64).append('m').append(command).append(' ').append(key);
    if (command == 'e') {
      return head + (base64 ? " b" : "");
    }
    head.append(command == 's' ? " " + size : request.addedFlags ? " f" : "");
    for (int token = firstFlag; token < line.count(); token++) {
      if (line.first(token) != 'q') {
        head.append(' ').append(line.text(token));
      }
    }
    return head.toString();
  }
}
