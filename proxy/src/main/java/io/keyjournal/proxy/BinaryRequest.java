package io.keyjournal.proxy;

import static io.keyjournal.proxy.TextLine.bytesOf;

import io.keyjournal.recorder.CacheItem;
import io.keyjournal.recorder.Mutation.Kind;
import io.keyjournal.recorder.WriteOutcome;
import io.netty.buffer.ByteBuf;
import java.net.ProtocolException;
import java.nio.ByteBuffer;

/** A command of the binary protocol. */
final class BinaryRequest extends ProxyRequest {
  static final byte MAGIC = (byte) 0x80;
  private static final byte REPLY_MAGIC = (byte) 0x81;

  // The header's length, and where its fields are.
  static final int HEADER = 24;
  static final int OPCODE = 1;
  static final int KEY_LENGTH = 2;
  static final int EXTRAS_LENGTH = 4;
  private static final int STATUS = 6;
  static final int BODY_LENGTH = 8;
  static final int OPAQUE = 12;
  static final int CAS = 16;

  // The loud opcodes.
  static final int GET = 0x00;
  static final int SET = 0x01;
  static final int ADD = 0x02;
  static final int REPLACE = 0x03;
  static final int DELETE = 0x04;
  static final int INCREMENT = 0x05;
  static final int DECREMENT = 0x06;
  static final int QUIT = 0x07;
  static final int FLUSH = 0x08;
  static final int NOOP = 0x0a;
  static final int VERSION = 0x0b;
  static final int GETK = 0x0c;
  static final int APPEND = 0x0e;
  static final int PREPEND = 0x0f;
  static final int STAT = 0x10;
  static final int TOUCH = 0x1c;
  static final int GAT = 0x1d;
  static final int SASL_LIST = 0x20;
  static final int SASL_AUTH = 0x21;
  static final int SASL_STEP = 0x22;
  static final int GATK = 0x23;

  /** A status other than success, with memcached's words for it. */
  enum Status {
    NOT_FOUND(0x01, "Not found"),
    EXISTS(0x02, "Data exists for key."),
    TOO_LARGE(0x03, "Too large."),
    INVALID(0x04, "Invalid arguments"),
    NOT_STORED(0x05, "Not stored."),
    UNKNOWN_COMMAND(0x81, "Unknown command");

    private final int code;
    private final String words;

    Status(int code, String words) {
      this.code = code;
      this.words = words;
    }
  }

  /** As the client sent it. */
  final int opcode;

  /** As the server is sent it. */
  final int loud;

  final int opaque;

  BinaryRequest(int opcode, int opaque) {
    this.opcode = opcode;
    this.opaque = opaque;
    loud =
        switch (opcode) {
          case 0x09 -> GET;
          case 0x0d -> GETK;
          case 0x11, 0x12, 0x13, 0x14, 0x15, 0x16, 0x17, 0x18 -> opcode - 0x10;
          case 0x19 -> APPEND;
          case 0x1a -> PREPEND;
          case 0x1e -> GAT;
          case 0x24 -> GATK;
          default -> opcode;
        };
    quiet = loud != opcode;
  }

  /** A request of the proxy's own. */
  static byte[] frame(int opcode, int opaque, byte[] extras, byte[] key, byte[] value, long cas) {
    return packet(MAGIC, opcode, 0, opaque, cas, extras, key, value);
  }

  private static byte[] packet(
      byte magic,
      int opcode,
      int status,
      int opaque,
      long cas,
      byte[] extras,
      byte[] key,
      byte[] value) {
    int body = extras.length + key.length + value.length;
    ByteBuffer packet = ByteBuffer.allocate(HEADER + body).put(magic).put((byte) opcode);
    packet.putShort((short) key.length).put((byte) extras.length).put((byte) 0);
    packet.putShort((short) status).putInt(body).putInt(opaque).putLong(cas);
    return packet.put(extras).put(key).put(value).array();
  }

  /** A reply without an item. */
  byte[] reply(int status, byte[] echoedKey, byte[] value) {
    return packet(REPLY_MAGIC, opcode, status, opaque, 0, NOTHING, echoedKey, value);
  }

  byte[] reply(Status status) {
    return reply(status.code, NOTHING, bytesOf(status.words));
  }

  @Override
  boolean isBinary() {
    return true;
  }

  @Override
  int nextPiece(ByteBuf in, TextLine unused) throws ProtocolException {
    if (in.readableBytes() < HEADER) {
      return 0;
    }
    int at = in.readerIndex();
    int body = in.getInt(at + BODY_LENGTH);
    int extras = in.getUnsignedByte(at + EXTRAS_LENGTH);
    int keyLength = in.getUnsignedShort(at + KEY_LENGTH);
    if (in.getByte(at) != REPLY_MAGIC
        || in.getByte(at + OPCODE) != frame[OPCODE]
        || in.getInt(at + OPAQUE) != opaque
        || body < extras + keyLength
        || body > 1 << 30) {
      throw new ProtocolException("it sent a reply that was not asked for");
    }
    if (in.readableBytes() < HEADER + body) {
      return 0;
    }
    in.setByte(at + OPCODE, opcode);
    int status = in.getUnsignedShort(at + STATUS);
    hit = status == 0;
    hidden = quiet && status == (reads ? Status.NOT_FOUND.code : 0);
    if (reads && hit && extras == 4) {
      flags = in.getInt(at + HEADER);
      cas = in.getLong(at + CAS);
      valueAt = HEADER + extras + keyLength;
      size = HEADER + body - valueAt;
    }
    if (loud != STAT || !hit || keyLength == 0) {
      outcome = outcomeOf(status);
    }
    return HEADER + body;
  }

  private static WriteOutcome outcomeOf(int status) {
    return switch (status) {
      case 0x00 -> WriteOutcome.APPLIED;
      case 0x01, 0x05 -> WriteOutcome.NOT_FOUND;
      case 0x02 -> WriteOutcome.EXISTS;
      // Invalid arguments, not a number, not allowed, unknown command.
      case 0x04, 0x06, 0x20, 0x81 -> WriteOutcome.CLIENT_ERROR;
      default -> WriteOutcome.SERVER_ERROR;
    };
  }

  private boolean echoesKey() {
    return loud == GETK || loud == GATK;
  }

  @Override
  byte[] refusal(WriteOutcome why) {
    if (why == WriteOutcome.EXISTS) {
      return reply(Status.EXISTS);
    } else if (quiet && reads) {
      return NOTHING;
    } else if (echoesKey()) {
      return reply(Status.NOT_FOUND.code, key, NOTHING);
    }
    return reply(loud == APPEND || loud == PREPEND ? Status.NOT_STORED : Status.NOT_FOUND);
  }

  @Override
  byte[] found(CacheItem item) {
    byte[] extras = ByteBuffer.allocate(4).putInt(item.flags()).array();
    byte[] echoed = echoesKey() ? key : NOTHING;
    return packet(REPLY_MAGIC, opcode, 0, opaque, item.cas(), extras, echoed, item.value());
  }

  /** "Out of memory" is the only failure of a server that every client knows. */
  @Override
  byte[] error(String reason) {
    return reply(0x82, NOTHING, bytesOf(reason));
  }

  @Override
  ProxyRequest asCas(long expected) {
    ProxyRequest other = again();
    other.frame = ByteBuffer.wrap(frame.clone()).putLong(CAS, expected).array();
    other.kind = Kind.CAS;
    return other;
  }

  @Override
  ProxyRequest withoutCreating() {
    ProxyRequest other = again();
    other.frame =
        ByteBuffer.wrap(frame.clone()).putInt(HEADER + 16, BinaryParser.NO_CREATION).array();
    other.kind = Kind.UPDATE;
    return other;
  }

  @Override
  ProxyRequest again() {
    BinaryRequest other = new BinaryRequest(opcode, opaque);
    other.target = target;
    other.frame = frame;
    return other;
  }
}
