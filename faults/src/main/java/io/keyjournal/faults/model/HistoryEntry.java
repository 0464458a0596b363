package io.keyjournal.faults.model;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import org.jspecify.annotations.Nullable;

/** One line of a run's history. */
@JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME, property = "type")
public sealed interface HistoryEntry {
  long NEVER = Long.MAX_VALUE / 2;

  /** What a write does. */
  enum Op {
    SET,
    /** An append or an increment. An increment that finds no counter turns out to be a set. */
    UPDATE,
    TOUCH,
    /** With a glob for a key, a flush through the library or a purge. */
    DELETE
  }

  /** How a write ended. */
  enum Outcome {
    APPLIED,
    NO_EFFECT,
    UNKNOWN
  }

  /**
   * A call that changes keys. It is noted before it is made, and again once it has ended.
   *
   * @param ttl in seconds; 0 for no expiry
   */
  record Write(
      long id, String client, Op op, String key, int ttl, long start, long end, Outcome outcome)
      implements HistoryEntry {
    /** The client that does not use the library. */
    public static final String PLAIN = "plain";

    /** The client of purges, whose times are their jobs'. */
    public static final String PURGE = "purge";

    /** This call, as it has just ended. */
    public Write ended(Op as, Outcome result) {
      return new Write(id, client, as, key, ttl, start, System.currentTimeMillis(), result);
    }

    public Write answered(boolean applied) {
      return ended(op, applied ? Outcome.APPLIED : Outcome.NO_EFFECT);
    }

    public boolean hasGlob() {
      return key.contains("*");
    }

    boolean usesLibrary() {
      return !client.equals(PLAIN) && !client.equals(PURGE);
    }
  }

  /** Where a value was seen. */
  enum Source {
    LIBRARY,
    /** A miss while the library could not ask the vault. */
    LIBRARY_IN_DOUBT,
    SERVER,
    SNAPSHOT,
    VAULT,
    STANDBY;

    /** Whether it shows what an app gets. */
    boolean isLive() {
      return this == LIBRARY || this == SERVER;
    }
  }

  /**
   * What a key held at some moment between two times.
   *
   * @param version null for a miss
   * @param expiry when the item expires, if the source says
   */
  record Read(
      Source source,
      String key,
      long start,
      long end,
      @Nullable Version version,
      @Nullable Span expiry)
      implements HistoryEntry {}

  /**
   * By the time {@code at}, Kafka had a client's calls that ended before {@code upTo}, or a gap.
   */
  record Delivery(String client, long upTo, long at) implements HistoryEntry {}

  /** What can be done to a process or a link. */
  enum FaultKind {
    KILL,
    PAUSE,
    /** SIGTERM, and a new start. */
    RESTART,
    /** A {@code flush_all} typed by hand. */
    FLUSH,
    /** Fills a server with other keys, so that it evicts. */
    FLOOD,
    /** Drops the connections, and refuses new ones. */
    CUT,
    /** Holds all bytes back. */
    STALL
  }

  /** FaultKind to a server, a node or a link such as {@code apps>a}. */
  record Fault(FaultKind kind, String target, long start, long end) implements HistoryEntry {
    public static final String KAFKA = "kafka";

    /** The name of the apps' link to a server. */
    public static String appsTo(String server) {
      return "apps>" + server;
    }

    boolean empties(String server) {
      return target.equals(server) && kind != FaultKind.PAUSE && kind != FaultKind.FLOOD;
    }

    boolean keepsAppsFrom(String server) {
      return kind != FaultKind.FLOOD && (target.equals(server) || target.equals(appsTo(server)));
    }

    boolean overlaps(long from, long to) {
      return start <= to && end >= from;
    }
  }

  /**
   * A restore job.
   *
   * @param whole it ended neither failed nor partial
   */
  record Restore(String job, long start, long end, boolean whole) implements HistoryEntry {}

  /** Kafka took a gap or a flush by hand, after which the vault keeps only what memcached has. */
  record VaultRecheck(long at) implements HistoryEntry {}
}
