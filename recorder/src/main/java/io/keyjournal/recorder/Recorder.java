package io.keyjournal.recorder;

import io.keyjournal.core.KeyFilter;
import io.keyjournal.journal.JournalConfig;
import io.keyjournal.journal.outbox.Outbox;
import io.keyjournal.journal.outbox.OutboxSender;
import io.keyjournal.schemas.Command;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/**
 * One writer's side of the journal. The writer passes each call on a guarded key to the {@link
 * #guard}, sends any other itself, and {@linkplain #record records} what came of both. Thread-safe.
 */
public final class Recorder implements AutoCloseable {

  /**
   * How to record.
   *
   * @param source the writer, as its own events name it
   * @param journaled the keys to journal besides the guarded ones
   * @param bufferSize how many events may wait for Kafka
   * @param clock the writer's own, which may be wrong
   */
  public record Options(
      JournalConfig journal,
      String source,
      KeyFilter journaled,
      int bufferSize,
      Optional<GuardOptions> guard,
      InstantSource clock) {

    /** With the system's clock. */
    public Options(
        JournalConfig journal,
        String source,
        KeyFilter journaled,
        int bufferSize,
        Optional<GuardOptions> guard) {
      this(journal, source, journaled, bufferSize, guard, InstantSource.system());
    }
  }

  private final Options options;
  private final Outbox outbox;
  private final Optional<KeyGuard> guard;
  private final FlushRecorder flushes;
  private final TrafficSketch traffic;
  private final OutboxSender sender;

  /**
   * Starts without waiting for Kafka. With a guard it asks the sink once, and carries on if that is
   * down.
   *
   * @throws BadInputException if the sink refuses the token, or guards other keys or another
   *     journal
   */
  public Recorder(Options options) {
    this.options = options;
    KeyFilter guarded = options.guard.map(GuardOptions::keys).orElse(KeyFilter.NONE);
    outbox = new Outbox(options.bufferSize, options.source, guarded, options.clock);
    guard = options.guard.map(chosen -> new KeyGuard(chosen, options.journal, outbox));
    flushes = new FlushRecorder(outbox, options.guard.map(GuardOptions::timeout));
    traffic =
        new TrafficSketch(
            key -> journals(key) || guarded.matches(key), () -> System.nanoTime() / 1_000_000);
    sender =
        new OutboxSender(
            options.journal,
            outbox,
            options.journaled,
            time -> traffic.report(time, options.source));
  }

  public Options options() {
    return options;
  }

  /** Whether the changes of a key that is not guarded are to be recorded. */
  public boolean journals(byte[] key) {
    return options.journaled.matches(key);
  }

  /**
   * Journals what came of a mutation, unless it surely changed nothing. Call it in the order of the
   * server's replies, and before the client hears of this one. So ask for a reply to quiet calls.
   *
   * @param server the one that it was sent to; empty for none
   */
  public void record(Mutation mutation, WriteOutcome outcome, String server) {
    Command event = mutation.asOf(outbox.clock()).toEvent(outcome, server, outbox.clock().millis());
    if (event != null) {
      outbox.post(event);
    }
    if (mutation.kind() != Mutation.Kind.TOUCH && outcome != WriteOutcome.NOT_SENT) {
      traffic.wrote(mutation.key(), server);
    }
  }

  /** The writer counts its reads here. Writes are counted as they are recorded. */
  public TrafficSketch traffic() {
    return traffic;
  }

  public FlushRecorder flushes() {
    return flushes;
  }

  public Optional<KeyGuard> guard() {
    return guard;
  }

  /** Whether Kafka gets all that was recorded so far within the limit. */
  public CompletableFuture<Boolean> deliveredWithin(Duration limit) {
    return outbox.allDeliveredWithin(limit);
  }

  /**
   * Delivers all that was recorded, and then tells the journal that nothing is missing. Call it
   * before closing or exiting: a writer that stops without it is taken for killed. Recording more
   * takes it back.
   *
   * @return false if the limit passed first, or if ever more was recorded meanwhile
   */
  public CompletableFuture<Boolean> signOffWithin(Duration limit) {
    flushes.abandon();
    return sender.signOffWithin(limit);
  }

  /** How often sending has begun anew after a failure. */
  public long senderRestarts() {
    return sender.restarts();
  }

  public Outbox.Counts counts() {
    return outbox.counts();
  }

  /** Stops at once, whatever is still buffered. See {@link #signOffWithin}. */
  @Override
  public void close() {
    sender.close();
    guard.ifPresent(KeyGuard::close);
  }
}
