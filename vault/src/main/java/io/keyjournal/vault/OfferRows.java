package io.keyjournal.vault;

import io.keyjournal.core.Deadline;
import io.keyjournal.core.Key;
import io.keyjournal.core.Pool;
import io.keyjournal.core.operation.Causes;
import io.keyjournal.core.operation.UnavailableException;
import io.keyjournal.database.Sql;
import io.keyjournal.wire.Item;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * One pool's rows of {@code keyjournal_vault_offers}. Any node adds them, and the one that writes
 * the vault removes each as its call ends.
 */
final class OfferRows implements KeyState.Offers {
  private final Sql sql;
  private final String pool;

  OfferRows(Sql sql, Pool pool) {
    this.sql = sql;
    this.pool = pool.name();
  }

  void add(List<Offer> offers, long now) throws SQLException {
    sql.batch(
        "INSERT INTO keyjournal_vault_offers"
            + " (pool, key, intent, received_ms, conditional, expires_ms, flags, value)"
            + " VALUES (?,?,?,?,?,?,?,?) ON CONFLICT DO NOTHING",
        offers,
        (insert, offer) -> {
          Item item = offer.item();
          long flags = Integer.toUnsignedLong(item.flags());
          Sql.bind(
              insert,
              pool,
              item.key().bytes(),
              offer.intent(),
              now,
              offer.conditional(),
              item.deadline().epochMillis(),
              flags,
              item.value());
        });
  }

  @Override
  public Optional<Offer> find(Key key, String intent) {
    try {
      return sql.first(
          "SELECT flags, expires_ms, value, conditional FROM keyjournal_vault_offers"
              + " WHERE key = ? AND intent = ? AND pool = ?",
          row ->
              new Offer(
                  intent,
                  Item.of(key, (int) row.getLong(1), new Deadline(row.getLong(2)), row.getBytes(3)),
                  row.getBoolean(4)),
          key.bytes(),
          intent,
          pool);
    } catch (SQLException e) {
      throw new UnavailableException("cannot read the vault: " + Causes.describe(e), e);
    }
  }

  void removeEnded(List<KeyState> states) throws SQLException {
    sql.batch(
        "DELETE FROM keyjournal_vault_offers WHERE key = ? AND intent = ? AND pool = ?",
        states.stream()
            .flatMap(state -> state.spentOffers().map(id -> Map.entry(state.key, id)))
            .toList(),
        (delete, call) -> Sql.bind(delete, call.getKey().bytes(), call.getValue(), pool));
  }

  /**
   * Removes the offers that came before a time and have no open call: theirs never began, or had
   * ended.
   */
  void removeUnclaimed(long before) throws SQLException {
    sql.update(
        "DELETE FROM keyjournal_vault_offers AS o WHERE pool = ? AND received_ms < ?"
            + " AND NOT EXISTS (SELECT 1 FROM keyjournal_vault k WHERE k.key = o.key"
            + " AND k.pool = o.pool AND k.intents LIKE '%\"' || o.intent || '\"%')",
        pool, before);
  }
}
