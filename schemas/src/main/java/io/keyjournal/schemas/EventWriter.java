package io.keyjournal.schemas;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.keyjournal.core.Glob;
import io.keyjournal.core.Key;
import io.keyjournal.core.KeyFilter;
import io.keyjournal.core.Run;
import java.io.IOException;
import java.util.List;
import java.util.function.Function;
import org.apache.avro.io.Encoder;

/** Writes an event field by field, in the order of the current schema. */
@SuppressWarnings("EnumOrdinal") // Avro writes an enum as its position in the schema.
final class EventWriter {
  private EventWriter() {}

  static void write(Event event, Encoder out) throws IOException {
    out.writeLong(event.time());
    out.writeString(event.source());
    if (event instanceof Command command) {
      out.writeIndex(0);
      out.writeEnum(command.op().ordinal());
      writeItem(command, out);
      out.writeBoolean(command.certain());
      out.writeString(command.job());
    } else if (event instanceof Observation observation) {
      out.writeIndex(1);
      out.writeEnum(observation.finding().ordinal());
      writeItem(observation, out);
      writeRun(observation.run(), out);
      out.writeLong(observation.cas());
      out.writeEnum(observation.cause().ordinal());
    } else if (event instanceof Marker.Purge purge) {
      out.writeIndex(2);
      out.writeString(purge.job());
      writeFilter(purge.filter(), out);
    } else if (event instanceof Marker.Flush flush) {
      out.writeIndex(3);
      out.writeString(flush.server());
      out.writeLong(flush.due());
    } else if (event instanceof Marker.Wipe wipe) {
      out.writeIndex(4);
      out.writeString(wipe.server());
      out.writeEnum(wipe.cause().ordinal());
      writeRun(wipe.run(), out);
    } else if (event instanceof Purged purged) {
      out.writeIndex(6);
      out.writeString(purged.job());
      out.writeString(purged.server());
      writeFilter(purged.filter(), out);
      out.writeInt(purged.partition());
      out.writeLong(purged.before());
      out.writeBytes(purged.upTo().bytes());
      writeArray(purged.keys(), Key::bytes, out);
    } else {
      Marker.Gap gap = (Marker.Gap) event;
      out.writeIndex(5);
      out.writeString(gap.reason());
      writeFilter(gap.keys(), out);
      out.writeLong(gap.events());
      out.writeLong(gap.since());
    }
  }

  private static void writeItem(KeyEvent event, Encoder out) throws IOException {
    out.writeBytes(event.key().bytes());
    out.writeString(event.server());
    if (event.deadline().isNever()) {
      out.writeIndex(0);
    } else {
      out.writeIndex(1);
      out.writeLong(event.deadline().epochMillis());
    }
    out.writeInt(event.size());
  }

  private static void writeRun(Run run, Encoder out) throws IOException {
    out.writeLong(run.pid());
    out.writeLong(run.startedAt());
  }

  private static void writeFilter(KeyFilter filter, Encoder out) throws IOException {
    for (List<Glob> globs : List.of(filter.match(), filter.exclude())) {
      writeArray(globs, glob -> glob.toString().getBytes(UTF_8), out);
    }
  }

  /** Avro writes strings and bytes alike. */
  private static <T> void writeArray(List<T> items, Function<T, byte[]> bytes, Encoder out)
      throws IOException {
    out.writeArrayStart();
    out.setItemCount(items.size());
    for (T item : items) {
      out.startItem();
      out.writeBytes(bytes.apply(item));
    }
    out.writeArrayEnd();
  }
}
