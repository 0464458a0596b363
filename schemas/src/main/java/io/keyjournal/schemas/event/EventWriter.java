package io.keyjournal.schemas.event;

import io.keyjournal.schemas.Glob;
import io.keyjournal.schemas.Run;
import java.io.IOException;
import java.util.List;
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
      writeGlobs(purge.filter().match(), out);
      writeGlobs(purge.filter().exclude(), out);
    } else if (event instanceof Marker.Flush flush) {
      out.writeIndex(3);
      out.writeString(flush.server());
      out.writeLong(flush.due());
    } else if (event instanceof Marker.Wipe wipe) {
      out.writeIndex(4);
      out.writeString(wipe.server());
      out.writeEnum(wipe.cause().ordinal());
      writeRun(wipe.run(), out);
    } else {
      Marker.Gap gap = (Marker.Gap) event;
      out.writeIndex(5);
      out.writeString(gap.reason());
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

  private static void writeGlobs(List<Glob> globs, Encoder out) throws IOException {
    out.writeArrayStart();
    out.setItemCount(globs.size());
    for (Glob glob : globs) {
      out.startItem();
      out.writeString(glob.toString());
    }
    out.writeArrayEnd();
  }
}
