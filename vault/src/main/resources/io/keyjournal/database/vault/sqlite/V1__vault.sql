-- How far the journal has been applied. It changes in one transaction with the keys.
CREATE TABLE keyjournal_vault_progress (
  pool       text PRIMARY KEY,
  owner      text NOT NULL,
  beat       integer NOT NULL,
  checkpoint text NOT NULL
) STRICT;

-- No index starts with the pool, which a planner without statistics would take for selective.
CREATE TABLE keyjournal_vault (
  pool       text NOT NULL,
  key        blob NOT NULL,
  state      text NOT NULL CHECK (state IN ('protected', 'pending', 'unprotected', 'gone')),
  server     text NOT NULL,
  expires_ms integer,
  due_ms     integer,
  retries    integer NOT NULL,
  digest     integer NOT NULL,
  intents    text NOT NULL,
  copies     text NOT NULL,
  flags      integer,
  value      blob,
  PRIMARY KEY (key, pool)
) STRICT;
CREATE INDEX keyjournal_vault_by_due ON keyjournal_vault (due_ms) WHERE due_ms IS NOT NULL;
CREATE INDEX keyjournal_vault_without_value ON keyjournal_vault (key, pool, state)
  WHERE state <> 'protected';
