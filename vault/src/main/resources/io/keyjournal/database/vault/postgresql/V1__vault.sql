-- How far the journal has been applied. It changes in one transaction with the keys.
CREATE TABLE keyjournal_vault_progress (
  pool       text PRIMARY KEY,
  owner      text NOT NULL,
  beat       bigint NOT NULL,
  checkpoint text NOT NULL
);

-- No index starts with the pool, which a planner without statistics would take for selective.
CREATE TABLE keyjournal_vault (
  pool       text NOT NULL,
  key        bytea NOT NULL,
  state      text NOT NULL CHECK (state IN ('protected', 'pending', 'unprotected', 'gone')),
  server     text NOT NULL,
  expires_ms bigint,
  due_ms     bigint,
  retries    integer NOT NULL,
  digest     bigint NOT NULL,
  intents    text NOT NULL,
  copies     text NOT NULL,
  flags      bigint,
  value      bytea,
  PRIMARY KEY (key, pool)
);
CREATE INDEX keyjournal_vault_by_due ON keyjournal_vault (due_ms) WHERE due_ms IS NOT NULL;
CREATE INDEX keyjournal_vault_without_value ON keyjournal_vault (key, pool, state)
  WHERE state <> 'protected';
