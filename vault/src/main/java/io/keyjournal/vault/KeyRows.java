package io.keyjournal.vault;

import io.keyjournal.core.Deadline;
import io.keyjournal.core.Glob;
import io.keyjournal.core.Key;
import io.keyjournal.core.KeyFilter;
import io.keyjournal.core.Pool;
import io.keyjournal.database.Sql;
import io.keyjournal.wire.Item;
import java.nio.ByteBuffer;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Types;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One pool's rows of {@code keyjournal_vault}. Values are written here, but never loaded. */
final class KeyRows {
  /**
   * Narrows a scan to some keys, on a server (empty for any), and perhaps those without a value.
   */
  record Range(KeyFilter keys, String server, boolean onlyWithoutValue) {
    static Range on(String server) {
      return new Range(KeyFilter.ALL, server, false);
    }

    boolean mayHold(KeyState state) {
      return keys.matches(state.key) && (server.isEmpty() || server.equals(state.server));
    }
  }

  @FunctionalInterface
  interface PageWork {
    void accept(List<Key> keys) throws SQLException;
  }

  static final int PAGE = 2000;

  /** Every key sorts before its prefix followed by this. */
  private static final byte[] PADDING = HexFormat.of().parseHex("ff".repeat(Key.MAX_LENGTH + 1));

  private static final int KEYS_PER_QUERY = 256;
  private static final String SELECT =
      "SELECT key, state, server, expires_ms, retries, digest, intents, copies, purge_hold,"
          + " awaited_offer"
          + " FROM keyjournal_vault WHERE pool = ? AND ";
  private static final String UPSERT =
      "INSERT INTO keyjournal_vault (pool, key, state, server, expires_ms, due_ms, retries,"
          + " digest, intents, copies, flags, value, purge_hold, withheld_value, awaited_offer)"
          + " VALUES (?,?,?,?,?,?,?,?,?,?,?,?,?,?,?)"
          + " ON CONFLICT (key, pool) DO UPDATE SET state = excluded.state,"
          + " server = excluded.server, expires_ms = excluded.expires_ms,"
          + " due_ms = excluded.due_ms, retries = excluded.retries, digest = excluded.digest,"
          + " intents = excluded.intents, copies = excluded.copies,"
          + " flags = coalesce(excluded.flags, keyjournal_vault.flags),"
          + " value = CASE WHEN excluded.state = 'protected'"
          + " THEN coalesce(excluded.value, keyjournal_vault.value, keyjournal_vault.withheld_value)"
          + " END, purge_hold = excluded.purge_hold, awaited_offer = excluded.awaited_offer,"
          + " withheld_value = CASE WHEN excluded.purge_hold IS NOT NULL"
          + " THEN coalesce(excluded.withheld_value, keyjournal_vault.value,"
          + " keyjournal_vault.withheld_value) END";

  /** A state to store, with the item if its value is new. */
  record Change(KeyState state, @Nullable Item item) {}

  final OfferRows offers;
  private final Sql sql;
  private final String pool;

  KeyRows(Sql sql, Pool pool) {
    this.sql = sql;
    this.pool = pool.name();
    offers = new OfferRows(sql, pool);
  }

  /** A state for each key, blank where it has no row. */
  Map<Key, KeyState> load(List<Key> keys) throws SQLException {
    Map<Key, KeyState> states = new HashMap<>();
    for (int from = 0; from < keys.size(); from += KEYS_PER_QUERY) {
      List<Key> some = keys.subList(from, Math.min(keys.size(), from + KEYS_PER_QUERY));
      Object[] arguments = Stream.concat(Stream.of(pool), some.stream().map(Key::bytes)).toArray();
      String query = SELECT + "key IN (?" + ",?".repeat(some.size() - 1) + ")";
      sql.list(query, this::read, arguments).forEach(state -> states.put(state.key, state));
    }
    keys.forEach(
        key -> states.computeIfAbsent(key, k -> new KeyState(k, List.of(), List.of(), offers)));
    return states;
  }

  List<KeyState> due(long moment) throws SQLException {
    return sql.list(SELECT + "due_ms <= ? ORDER BY due_ms LIMIT ?", this::read, pool, moment, PAGE);
  }

  /** The keys that may have a stale copy on a server. Each is due for a retry before long. */
  List<KeyState> staleOn(String server, long latestRetry) throws SQLException {
    return sql.list(
        SELECT + "due_ms <= ? AND copies LIKE ? AND copies LIKE ? LIMIT " + 50 * PAGE,
        this::read,
        pool,
        latestRetry,
        "%\"stale\":true%",
        "%" + server + "%");
  }

  /** Makes every key that is waiting for a server due at once. */
  void retryNow(long latestRetry) throws SQLException {
    sql.update(
        "UPDATE keyjournal_vault SET due_ms = 0 WHERE pool = ? AND due_ms <= ? AND retries > 0",
        pool,
        latestRetry);
  }

  /** Hands over the wanted keys of a range. One that matches several of its globs comes again. */
  void forPages(Range range, Predicate<Key> wanted, PageWork work) throws SQLException {
    for (Glob glob : range.keys.match()) {
      for (List<Key> page = scan(range, glob.prefix(), null);
          !page.isEmpty();
          page = scan(range, glob.prefix(), page.get(page.size() - 1))) {
        work.accept(page.stream().filter(wanted.and(range.keys::matches)).toList());
      }
    }
  }

  /** The next keys with a prefix, in order; from the first if {@code after} is null. */
  private List<Key> scan(Range range, byte[] prefix, @Nullable Key after) throws SQLException {
    byte[] end =
        ByteBuffer.allocate(prefix.length + PADDING.length).put(prefix).put(PADDING).array();
    List<Object> arguments =
        new ArrayList<>(List.of(pool, after == null ? prefix : after.bytes(), end));
    StringBuilder query = new StringBuilder("SELECT key FROM keyjournal_vault WHERE pool = ?");
    query.append(after == null ? " AND key >= ?" : " AND key > ?").append(" AND key < ?");
    if (range.onlyWithoutValue) {
      query.append(" AND state <> 'protected'");
    }
    if (!range.server.isEmpty()) {
      query.append(" AND server = ?");
      arguments.add(range.server);
    }
    return sql.list(
        query + " ORDER BY key LIMIT " + PAGE,
        row -> Key.wrap(row.getBytes(1)),
        arguments.toArray());
  }

  private KeyState read(ResultSet row) throws SQLException {
    KeyState state =
        new KeyState(
            Key.wrap(row.getBytes(1)),
            List.of(JsonColumn.read(row.getString(7), OpenIntents.Call[].class)),
            List.of(JsonColumn.read(row.getString(8), ServerCopies.Copy[].class)),
            offers);
    state.state = KeyState.State.valueOf(row.getString(2).toUpperCase(Locale.ROOT));
    state.server = row.getString(3);
    state.deadline = deadline(row, 4);
    state.retries = row.getInt(5);
    state.digest = row.getLong(6);
    state.hold =
        Optional.ofNullable(row.getString(9)).map(text -> JsonColumn.read(text, PurgeHold.class));
    state.hold.ifPresent(held -> state.state = held.state());
    state.fallback = Optional.ofNullable(row.getString(10));
    return state;
  }

  static Deadline deadline(ResultSet row, int column) throws SQLException {
    long millis = row.getLong(column);
    return row.wasNull() ? Deadline.NEVER : new Deadline(millis);
  }

  void store(List<Change> changes, long now) throws SQLException {
    offers.removeEnded(changes.stream().map(Change::state).toList());
    delete(
        changes.stream()
            .map(Change::state)
            .filter(KeyState::isForgettable)
            .map(s -> s.key)
            .toList());
    sql.batch(
        UPSERT,
        changes.stream().filter(change -> !change.state.isForgettable()).toList(),
        (upsert, change) -> bind(upsert, change, now));
  }

  void delete(List<Key> keys) throws SQLException {
    sql.batch(
        "DELETE FROM keyjournal_vault WHERE pool = ? AND key = ?",
        keys,
        (delete, key) -> Sql.bind(delete, pool, key.bytes()));
  }

  /** Nulls are typed, or PostgreSQL's driver would prepare the statement anew within a batch. */
  private void bind(PreparedStatement upsert, Change change, long now) throws SQLException {
    KeyState state = change.state;
    Item item = change.item;
    boolean withheld = state.hold.isPresent();
    KeyState.State shown = withheld ? KeyState.State.GONE : state.state;
    Sql.bind(upsert, pool, state.key.bytes(), shown.name().toLowerCase(Locale.ROOT), state.server);
    bindOrNull(upsert, 5, state.deadline.epochMillis());
    bindOrNull(upsert, 6, state.dueAt(now));
    upsert.setInt(7, state.retries);
    upsert.setLong(8, state.digest);
    upsert.setString(9, JsonColumn.write(state.intents.all()));
    upsert.setString(10, JsonColumn.write(state.copies.all()));
    bindOrNull(upsert, 11, item == null ? Long.MAX_VALUE : Integer.toUnsignedLong(item.flags()));
    upsert.setBytes(12, item == null || withheld ? null : item.value());
    upsert.setString(
        13, state.hold.map(held -> JsonColumn.write(held.over(state.state))).orElse(null));
    upsert.setBytes(14, item == null || !withheld ? null : item.value());
    upsert.setString(15, state.awaitedOffer().orElse(null));
  }

  private static void bindOrNull(PreparedStatement statement, int index, long number)
      throws SQLException {
    if (number == Long.MAX_VALUE) {
      statement.setNull(index, Types.BIGINT);
    } else {
      statement.setLong(index, number);
    }
  }

  /** Counts by the indexes alone, without reading a value. */
  Vault.Counts counts() throws SQLException {
    return sql.first(
            "SELECT (SELECT count(*) FROM keyjournal_vault WHERE pool = ?) - count(*),"
                + " count(*) FILTER (WHERE state = 'pending'),"
                + " count(*) FILTER (WHERE state = 'unprotected')"
                + " FROM keyjournal_vault WHERE pool = ? AND state <> 'protected'",
            row -> new Vault.Counts(row.getLong(1), row.getLong(2), row.getLong(3)),
            pool,
            pool)
        .orElseThrow();
  }
}
