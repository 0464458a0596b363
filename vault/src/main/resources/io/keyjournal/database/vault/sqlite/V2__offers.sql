-- The values that writers are about to store, until the journal says what came of each write.
CREATE TABLE keyjournal_vault_offers (
  pool        text NOT NULL,
  key         blob NOT NULL,
  intent      text NOT NULL,
  received_ms integer NOT NULL,
  conditional integer NOT NULL,
  expires_ms  integer NOT NULL,
  flags       integer NOT NULL,
  value       blob NOT NULL,
  PRIMARY KEY (key, intent, pool)
) STRICT;

-- The purges that have marked a key and not yet ended, and the value that it gets back if they are
-- cancelled. That has a column of its own, since whatever is in "value" is served.
ALTER TABLE keyjournal_vault ADD COLUMN purge_hold text;
ALTER TABLE keyjournal_vault ADD COLUMN withheld_value blob;

-- The write that was made while the sink was away, and whose offer may yet come.
ALTER TABLE keyjournal_vault ADD COLUMN awaited_offer text;
