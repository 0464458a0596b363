-- A row here is what makes a snapshot exist. The manifest is the truth; the rest is for queries.
CREATE TABLE keyjournal_snapshots (
  id         text PRIMARY KEY,
  pool       text NOT NULL,
  started_ms bigint NOT NULL,
  parent     text,
  items      bigint NOT NULL,
  manifest   text NOT NULL
);

-- One server's share of a snapshot.
CREATE TABLE keyjournal_parts (
  id         bigint PRIMARY KEY,
  snapshot   text NOT NULL,
  server     text NOT NULL,
  state      text NOT NULL CHECK (state IN ('draft', 'kept', 'dead')),
  claim      text NOT NULL,
  claimed_ms bigint NOT NULL
);

-- No foreign key, whose check for each row would cost more than the row. Rows are written and read
-- a chunk at a time.
CREATE TABLE keyjournal_entries (
  part       bigint NOT NULL,
  chunk      integer NOT NULL,
  kind       integer NOT NULL,
  flags      bigint NOT NULL,
  cas        bigint NOT NULL,
  expires_ms bigint,
  key        bytea NOT NULL,
  value      bytea NOT NULL
);
CREATE INDEX keyjournal_entries_by_chunk ON keyjournal_entries (part, chunk);

CREATE VIEW keyjournal_items AS
SELECT s.id AS snapshot,
       s.pool,
       p.server,
       CASE e.kind WHEN 0 THEN 'item' WHEN 1 THEN 'tombstone' ELSE 'deadline' END AS kind,
       encode(e.key, 'escape') AS key,
       e.key AS key_bytes,
       e.flags,
       to_timestamp(e.expires_ms / 1000.0) AS expires_at,
       length(e.value) AS size,
       e.value
FROM keyjournal_snapshots s
JOIN keyjournal_parts p ON p.snapshot = s.id AND p.state = 'kept'
JOIN keyjournal_entries e ON e.part = p.id;
