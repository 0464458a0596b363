package io.keyjournal.index;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import io.keyjournal.core.Key;
import io.keyjournal.index.entry.Entry;
import io.keyjournal.index.entry.Place;
import io.keyjournal.index.entry.Selection;
import io.keyjournal.index.store.Partition;
import io.keyjournal.index.store.Standing;
import io.keyjournal.index.tally.Branch;
import io.keyjournal.index.tally.Census;
import io.keyjournal.index.tally.History;
import java.util.List;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** What one partition can be asked, on whichever node it is. Nodes send these by their names. */
@JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME)
@JsonSubTypes({
  @JsonSubTypes.Type(Question.Listing.class),
  @JsonSubTypes.Type(Question.Copies.class),
  @JsonSubTypes.Type(Question.Count.class),
  @JsonSubTypes.Type(Question.Children.class),
  @JsonSubTypes.Type(Question.Totals.class),
  @JsonSubTypes.Type(value = Question.Counters.class, name = "Past"),
  @JsonSubTypes.Type(value = Question.Status.class, name = "Where")
})
sealed interface Question<A> {

  A answer(Partition partition, Executor background);

  /** Whether the answer takes long enough to be worth a thread for each partition. */
  default boolean scansAll() {
    return this instanceof Count || this instanceof Children || this instanceof Totals;
  }

  /** Whether a partition that is still catching up must refuse. */
  default boolean needsCurrent() {
    return true;
  }

  record Entries(List<Entry> list) {}

  record Position(long offset, long lag, boolean current) {}

  record Listing(Selection selection, long before, @Nullable Place after, int limit)
      implements Question<Entries> {
    private static final int SHORT_LISTING = 500;

    @Override
    public Entries answer(Partition partition, Executor background) {
      return new Entries(partition.list(selection, before, after, limit));
    }

    @Override
    public boolean scansAll() {
      return limit > SHORT_LISTING
          || !selection.equals(Selection.of(selection.filter()))
          || !selection.filter().match().stream().allMatch(glob -> glob.isPrefixOnly());
    }
  }

  record Copies(Key key) implements Question<Entries> {
    @Override
    public Entries answer(Partition partition, Executor background) {
      return new Entries(partition.copies(key));
    }
  }

  record Count(Selection selection) implements Question<Long> {
    @Override
    public Long answer(Partition partition, Executor background) {
      return partition.count(selection);
    }
  }

  record Children(Selection selection, @Nullable Key prefix, int limit)
      implements Question<Branch> {
    @Override
    public Branch answer(Partition partition, Executor background) {
      return partition.branch(selection, prefix, limit, background);
    }
  }

  record Totals() implements Question<Census> {
    @Override
    public Census answer(Partition partition, Executor background) {
      return partition.census(background);
    }
  }

  record Counters() implements Question<History> {
    @Override
    public History answer(Partition partition, Executor background) {
      return partition.history();
    }
  }

  record Status() implements Question<Position> {
    @Override
    public Position answer(Partition partition, Executor background) {
      Standing progress = partition.progress();
      return new Position(progress.position(), progress.lag(), progress.currentAsOf().isPresent());
    }

    @Override
    public boolean needsCurrent() {
      return false;
    }
  }
}
