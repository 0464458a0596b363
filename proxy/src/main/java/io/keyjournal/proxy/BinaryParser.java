package io.keyjournal.proxy;

import static io.keyjournal.proxy.BinaryRequest.ADD;
import static io.keyjournal.proxy.BinaryRequest.APPEND;
import static io.keyjournal.proxy.BinaryRequest.DECREMENT;
import static io.keyjournal.proxy.BinaryRequest.DELETE;
import static io.keyjournal.proxy.BinaryRequest.FLUSH;
import static io.keyjournal.proxy.BinaryRequest.GAT;
import static io.keyjournal.proxy.BinaryRequest.GATK;
import static io.keyjournal.proxy.BinaryRequest.GET;
import static io.keyjournal.proxy.BinaryRequest.GETK;
import static io.keyjournal.proxy.BinaryRequest.HEADER;
import static io.keyjournal.proxy.BinaryRequest.INCREMENT;
import static io.keyjournal.proxy.BinaryRequest.NOOP;
import static io.keyjournal.proxy.BinaryRequest.PREPEND;
import static io.keyjournal.proxy.BinaryRequest.QUIT;
import static io.keyjournal.proxy.BinaryRequest.REPLACE;
import static io.keyjournal.proxy.BinaryRequest.SASL_AUTH;
import static io.keyjournal.proxy.BinaryRequest.SASL_LIST;
import static io.keyjournal.proxy.BinaryRequest.SASL_STEP;
import static io.keyjournal.proxy.BinaryRequest.SET;
import static io.keyjournal.proxy.BinaryRequest.STAT;
import static io.keyjournal.proxy.BinaryRequest.TOUCH;
import static io.keyjournal.proxy.BinaryRequest.VERSION;
import static io.keyjournal.proxy.ProxyRequest.NOTHING;

import io.keyjournal.core.Key;
import io.keyjournal.proxy.BinaryRequest.Status;
import io.keyjournal.proxy.ProxyRequest.Change;
import io.keyjournal.proxy.ProxyRequest.Target;
import io.keyjournal.recorder.Mutation.Kind;
import io.netty.buffer.ByteBuf;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The binary protocol. A server hangs up on a malformed request, so none reaches one. */
final class BinaryParser extends RequestParser {
  /** The TTL by which a counter asks not to be created. */
  static final int NO_CREATION = -1;

  BinaryParser(Routing routing) {
    super(routing);
  }

  @Override
  @Nullable ProxyRequest parse(ByteBuf in, int maxKeys) {
    if (in.readableBytes() < HEADER) {
      return null;
    }
    int at = in.readerIndex();
    BinaryRequest request =
        new BinaryRequest(
            in.getUnsignedByte(at + BinaryRequest.OPCODE), in.getInt(at + BinaryRequest.OPAQUE));
    if (in.getByte(at) != BinaryRequest.MAGIC) {
      return request.answered(NOTHING).hangingUp();
    }
    int keyLength = in.getUnsignedShort(at + BinaryRequest.KEY_LENGTH);
    int extras = in.getUnsignedByte(at + BinaryRequest.EXTRAS_LENGTH);
    long body = in.getUnsignedInt(at + BinaryRequest.BODY_LENGTH);
    int head = HEADER + extras + keyLength;
    if (in.readableBytes() < head) {
      return null;
    }
    long size = body - extras - keyLength;
    if (size < 0) {
      return request.answered(request.reply(Status.UNKNOWN_COMMAND)).hangingUp();
    }
    if (keyLength > Key.MAX_LENGTH || !isWellFormed(request.loud, extras, keyLength > 0, size)) {
      return request.answered(request.reply(Status.INVALID)).hangingUp();
    }
    boolean stores = isStore(request.loud);
    boolean tooLarge = stores && size > routing.maxValueSize();
    // memcached takes the value of any other command for the next request.
    int length = head + (stores && !tooLarge ? (int) size : 0);
    if (in.readableBytes() < length) {
      return null;
    }
    request.frame = new byte[length];
    in.readBytes(request.frame);
    ByteBuffer frame = ByteBuffer.wrap(request.frame);
    frame.put(BinaryRequest.OPCODE, (byte) request.loud);
    frame.putInt(BinaryRequest.BODY_LENGTH, length - HEADER);
    if (keyLength > 0 && request.loud != STAT) {
      setKey(request, Arrays.copyOfRange(request.frame, head - keyLength, head));
    }
    if (tooLarge) {
      toSkip = size;
      return tooLarge(request);
    }
    if (stores) {
      request.valueAt = head;
      request.size = (int) size;
    }
    return describe(request, frame, body);
  }

  private static boolean isStore(int opcode) {
    return (opcode >= SET && opcode <= REPLACE) || opcode == APPEND || opcode == PREPEND;
  }

  private static boolean isWellFormed(int opcode, int extras, boolean hasKey, long size) {
    return switch (opcode) {
      case GET, GETK, DELETE -> hasKey && extras == 0 && size == 0;
      case SET, ADD, REPLACE -> hasKey && extras == 8;
      case APPEND, PREPEND, SASL_AUTH, SASL_STEP -> hasKey && extras == 0;
      case INCREMENT, DECREMENT -> hasKey && extras == 20 && size == 0;
      case TOUCH, GAT, GATK -> hasKey && extras == 4;
      case VERSION, NOOP, QUIT, SASL_LIST -> !hasKey && extras == 0 && size == 0;
      case FLUSH -> !hasKey && (extras == 0 || extras == 4) && size == 0;
      case STAT -> extras == 0;
      default -> true;
    };
  }

  private static ProxyRequest tooLarge(BinaryRequest request) {
    byte[] words = request.reply(Status.TOO_LARGE);
    return request.loud == SET
        ? request.deletingInstead(
            BinaryRequest.frame(DELETE, request.opaque, NOTHING, request.key, NOTHING, 0), words)
        : request.answered(words);
  }

  private ProxyRequest describe(BinaryRequest request, ByteBuffer frame, long body) {
    request.cas = frame.getLong(BinaryRequest.CAS);
    switch (request.loud) {
      case GET, GETK -> request.reads = true;
      case SET, ADD, REPLACE -> {
        Kind plain = request.loud == SET ? Kind.SET : request.loud == ADD ? Kind.ADD : Kind.REPLACE;
        request.kind = request.cas == 0 ? plain : Kind.CAS;
        request.flags = frame.getInt(HEADER);
        request.ttl = ttl(frame.getInt(HEADER + 4));
      }
      case APPEND, PREPEND -> {
        request.kind = Kind.UPDATE;
        request.change = request.loud == APPEND ? Change.APPEND : Change.PREPEND;
      }
      case DELETE -> request.kind = Kind.DELETE;
      case INCREMENT, DECREMENT -> {
        int ttl = frame.getInt(HEADER + 16);
        request.kind = ttl == NO_CREATION ? Kind.UPDATE : Kind.UPDATE_OR_CREATE;
        request.ttl = ttl == NO_CREATION ? 0 : ttl(ttl);
        request.change = request.loud == INCREMENT ? Change.INCREMENT : Change.DECREMENT;
        request.delta = frame.getLong(HEADER);
        request.initial = frame.getLong(HEADER + 8);
      }
      case TOUCH, GAT, GATK -> {
        request.kind = Kind.TOUCH;
        request.reads = request.loud != TOUCH;
        request.ttl = ttl(frame.getInt(HEADER));
      }
      case FLUSH -> {
        request.target = Target.FLUSH;
        request.ttl = body == 0 ? 0 : ttl(frame.getInt(HEADER));
      }
      case STAT -> request.target = frame.limit() == HEADER ? Target.STATS : Target.ANY_SERVER;
      case VERSION -> request.target = Target.ANY_SERVER;
      case NOOP -> request.answered(request.reply(0, NOTHING, NOTHING));
      case QUIT ->
          request
              .answered(request.quiet ? NOTHING : request.reply(0, NOTHING, NOTHING))
              .hangingUp();
      default -> {
        // Of a command that it does not know, memcached skips the extras and the key twice.
        boolean login = request.loud == SASL_AUTH || request.loud == SASL_STEP;
        toSkip = login ? body - request.key.length : body;
        request.answered(request.reply(Status.UNKNOWN_COMMAND));
      }
    }
    return request;
  }

  /** Here a TTL has no sign, so one with the top bit set is a time far ahead. */
  private static int ttl(int unsigned) {
    return unsigned < 0 ? Integer.MAX_VALUE : unsigned;
  }
}
