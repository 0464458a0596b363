package io.keyjournal.recorder;

import io.keyjournal.core.KeyFilter;
import io.keyjournal.journal.JournalConfig;
import io.keyjournal.journal.outbox.Outbox;
import io.keyjournal.journal.outbox.OutboxSender;
import io.keyjournal.schemas.Command;
import java.time.Duration;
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
   */
  public record Options(
      JournalConfig journal,
      String source,
      KeyFilter journaled,
      int bufferSize,
      Optional<GuardOptions> guard) {}

  private final Options options;
  private final Outbox outbox;
  private final Optional<KeyGuard> guard;
  private final FlushRecorder flushes;
  private final OutboxSender sender;

  /**
   * Starts without waiting for Kafka. With a guard it asks the sink once, and carries on if that is
   * down.
   *
   * @throws BadInputException if the sink refuses the token, or guards other keys or another pool
   */
  public Recorder(Options options) {
    this.options = options;
    KeyFilter guarded = options.guard.map(GuardOptions::keys).orElse(KeyFilter.NONE);
    outbox = new Outbox(options.bufferSize, options.source, guarded);
    guard = options.guard.map(chosen -> new KeyGuard(chosen, options.journal.pool(), outbox));
    flushes = new FlushRecorder(outbox, options.guard.map(GuardOptions::timeout));
    sender = new OutboxSender(options.journal, outbox);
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
    Command event = mutation.toEvent(outcome, server, System.currentTimeMillis());
    if (event != null) {
      outbox.post(event);
    }
  }

  public FlushRecorder flushes() {
    return flushes;
  }

  public Optional<KeyGuard> guard() {
    return guard;
  }

  /** Whether Kafka gets all that was recorded so far within the limit. */
  public CompletableFuture<Boolean> deliveredWithin(Duration limit) {
    return outbox.deliveredWithin(limit);
  }

  public Outbox.Counts counts() {
    return outbox.counts();
  }

  /** Stops at once, whatever is still buffered. */
  @Override
  public void close() {
    sender.close();
  }
}
