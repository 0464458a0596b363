package io.keyjournal.wire;

import io.keyjournal.schemas.Key;
import java.io.IOException;

/**
 * A store that the server answers only if it did not happen, which spares the server a quarter of
 * its work. A refusal with a later number, or the end of the run, means that it was done.
 */
record QuietStore(Key key, long number, Outcome.Handler handler) implements Request {
  private static final byte[] MS = Output.bytes("ms ");
  private static final byte[] SET = Output.bytes(" q\r\n");
  private static final byte[] ADD = Output.bytes(" ME q\r\n");

  /** For a {@link KeyForm#PLAIN} key. */
  Request writeTo(Output out, boolean overwrite, Item item, int ttl) {
    out.put(MS).put(key.bytes()).put(' ').number(item.size());
    if (item.flags() != 0) {
      out.put(' ').put('F').number(Integer.toUnsignedLong(item.flags()));
    }
    if (ttl != 0) {
      out.put(' ').put('T').number(ttl);
    }
    out.put(' ').put('O').number(number).put(overwrite ? SET : ADD);
    out.put(item.buffer(), item.offset(), item.size()).endLine();
    return this;
  }

  @Override
  public void complete(Wire wire) throws IOException {
    Line next = wire.peekLine();
    boolean refused = next.skip("NS O");
    if (refused && next.number() == number) {
      wire.readLine();
      handler.accept(key, Outcome.PRESENT);
    } else if (refused || next.is("MN")) {
      handler.accept(key, Outcome.DONE);
    } else {
      throw next.unexpected("a write");
    }
  }
}
