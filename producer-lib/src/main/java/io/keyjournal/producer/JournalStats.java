package io.keyjournal.producer;

/**
 * How a journal is doing. All but {@code buffered} are totals since it was built.
 *
 * @param buffered events that Kafka does not have yet
 * @param delivered events that Kafka has acknowledged
 * @param dropped events that found the buffer full
 * @param gaps gaps declared in the journal
 * @param repaired guarded values put back into memcached
 * @param absent guarded misses for which the vault has no value either
 * @param inDoubt guarded misses that the sink could not answer
 * @param refusedWrites guarded writes that failed because Kafka did not answer
 * @param unannouncedWrites guarded writes that went through although Kafka did not answer
 * @param senderRestarts times that sending began anew after a failure, Kafka's or the JVM's
 */
public record JournalStats(
    long buffered,
    long delivered,
    long dropped,
    long gaps,
    long repaired,
    long absent,
    long inDoubt,
    long refusedWrites,
    long unannouncedWrites,
    long senderRestarts) {

  /** The counts of a journal whose sender never failed. */
  public JournalStats(
      long buffered,
      long delivered,
      long dropped,
      long gaps,
      long repaired,
      long absent,
      long inDoubt,
      long refusedWrites,
      long unannouncedWrites) {
    this(
        buffered,
        delivered,
        dropped,
        gaps,
        repaired,
        absent,
        inDoubt,
        refusedWrites,
        unannouncedWrites,
        0);
  }
}
