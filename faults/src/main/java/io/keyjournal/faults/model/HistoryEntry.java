package io.keyjournal.faults.model;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import java.util.List;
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

    /** The app of the calls that go through the proxy. Each life of the proxy is a client. */
    public static final String PROXY = "proxy";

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

    /** Whether it went through the library or the proxy. */
    boolean isJournaled() {
      return !client.equals(PLAIN) && !client.equals(PURGE);
    }

    /** The lives of {@code app1} are the clients {@code app1.1}, {@code app1.4} and so on. */
    String app() {
      return client.split("\\.", 2)[0];
    }

    boolean mayFailOver() {
      return !hasGlob() && KeyFamily.of(key).failsOver();
    }
  }

  /** Where a value was seen. */
  enum Source {
    /** An app's get, through the library or the proxy. */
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

  /** An app missed a guarded key, and the vault did or did not answer its question. */
  record VaultAnswer(String client, long start, long end, boolean answered)
      implements HistoryEntry {}

  /** Another server than the key's own answered a call. */
  record Failover(String client, String key, long at) implements HistoryEntry {}

  /** What can be done to a process, a link or the host. */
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
    STALL,
    /** SIGUSR1, and a new start on the same memory file. */
    WARM_RESTART,
    /** Sets an app's clock to another wrong time, or to the right one. */
    CLOCK_STEP,
    /** Kills everything at once, and starts it in any order. The history has each part's kill. */
    REBOOT,
    /** A reboot that also drops whatever was not synced to the disk. */
    POWER_CUT
  }

  /** Harm to a server, a node or a link such as {@code apps>a}. */
  record Fault(FaultKind kind, String target, long start, long end) implements HistoryEntry {
    public static final String KAFKA = "kafka";
    public static final String POSTGRES = "postgres";

    /** The name of the apps' link to a server. */
    public static String appsTo(String server) {
      return "apps>" + server;
    }

    boolean endsProcess() {
      return kind == FaultKind.KILL || kind == FaultKind.RESTART;
    }

    boolean empties() {
      return kind == FaultKind.KILL || kind == FaultKind.FLUSH;
    }

    /** The name {@link #KAFKA} stands for each of the brokers. */
    boolean keepsAppsFrom(String server) {
      return kind != FaultKind.FLOOD
          && (target.replaceAll("\\d", "").equals(server) || target.equals(appsTo(server)));
    }

    /** Any node may be the one that passes an app's request on to a sink. */
    boolean hitsService() {
      return target.startsWith("sink") || target.startsWith("index") || target.endsWith(POSTGRES);
    }
  }

  /**
   * A restore job.
   *
   * @param servers those that it was for
   * @param attempts more than one if its node stopped under it
   * @param notes what its result tells the operator
   * @param undoes the id of the purge's write, if it was asked to undo one
   * @param refill the service started it, for a restart
   */
  record Restore(
      String job,
      long start,
      long end,
      List<String> servers,
      Ending ending,
      int attempts,
      List<String> notes,
      @Nullable Long undoes,
      boolean refill)
      implements HistoryEntry {
    /** How far a restore got. */
    public enum Ending {
      WHOLE,
      /** It went to its end on every server, and has something to warn of. */
      PARTIAL,
      /** It failed, or lost a server. */
      BROKEN_OFF
    }

    /** If not, it may have added items that it never got to take back or to report. */
    boolean ranThrough() {
      return ending != Ending.BROKEN_OFF && attempts <= 1;
    }

    boolean warnsOf(String client) {
      return ending == Ending.PARTIAL
          && notes.stream().anyMatch(note -> note.contains(" " + client + " "));
    }
  }

  /** Kafka took a gap or a flush by hand, after which the vault keeps only what memcached has. */
  record VaultRecheck(long at) implements HistoryEntry {}
}
