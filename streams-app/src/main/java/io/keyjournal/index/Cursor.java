package io.keyjournal.index;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.keyjournal.core.Key;
import io.keyjournal.core.operation.BadInputException;
import io.keyjournal.index.entry.Place;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.Base64;
import java.util.zip.CRC32;

/**
 * A place as text that is safe in a URL: a version, the key and the server, and a checksum, so that
 * a cursor that was cut or mistyped is refused instead of skipping keys.
 */
final class Cursor {
  private static final byte VERSION = 1;
  private static final int MAX_LENGTH = 4096;

  private Cursor() {}

  static String write(Place place) {
    byte[] key = place.key().bytes();
    byte[] server = place.server().getBytes(UTF_8);
    ByteBuffer out = ByteBuffer.allocate(2 + key.length + server.length + Integer.BYTES);
    out.put(VERSION).put((byte) key.length).put(key).put(server);
    CRC32 checksum = new CRC32();
    checksum.update(out.array(), 0, out.position());
    out.putInt((int) checksum.getValue());
    return Base64.getUrlEncoder().withoutPadding().encodeToString(out.array());
  }

  static Place read(String cursor) {
    if (cursor.length() > MAX_LENGTH) {
      throw refusal();
    }
    Place place;
    try {
      ByteBuffer in = ByteBuffer.wrap(Base64.getUrlDecoder().decode(cursor)).position(1);
      byte[] key = new byte[Byte.toUnsignedInt(in.get())];
      in.get(key).limit(in.limit() - Integer.BYTES);
      place = new Place(Key.wrap(key), UTF_8.decode(in).toString());
    } catch (IllegalArgumentException | BufferUnderflowException | BadInputException e) {
      throw refusal();
    }
    if (!write(place).equals(cursor)) {
      throw refusal();
    }
    return place;
  }

  private static BadInputException refusal() {
    return new BadInputException("the cursor is not the 'next' of an earlier page");
  }
}
