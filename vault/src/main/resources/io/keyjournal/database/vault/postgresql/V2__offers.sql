-- The values that writers are about to store, until the journal says what came of each write.
CREATE TABLE keyjournal_vault_offers (
  pool        text NOT NULL,
  key         bytea NOT NULL,
  intent      text NOT NULL,
  received_ms bigint NOT NULL,
  conditional boolean NOT NULL,
  expires_ms  bigint NOT NULL,
  flags       bigint NOT NULL,
  value       bytea NOT NULL,
  PRIMARY KEY (key, intent, pool)
);
