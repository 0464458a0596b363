-- A row here is what makes a snapshot exist. The manifest is the truth; the rest is for queries.
CREATE TABLE keyjournal_snapshots (
  id         text PRIMARY KEY,
  pool       text NOT NULL,
  started_ms integer NOT NULL,
  parent     text,
  items      integer NOT NULL,
  manifest   text NOT NULL
) STRICT;

-- One server's share of a snapshot.
CREATE TABLE keyjournal_parts (
  id         integer PRIMARY KEY,
  snapshot   text NOT NULL,
  server     text NOT NULL,
  state      text NOT NULL CHECK (state IN ('draft', 'kept', 'dead')),
  claim      text NOT NULL,
  claimed_ms integer NOT NULL
) STRICT;

-- No foreign key, whose check for each row would cost more than the row. Rows are written and read
-- a chunk at a time.
CREATE TABLE keyjournal_entries (
  part       integer NOT NULL,
  chunk      integer NOT NULL,
  kind       integer NOT NULL,
  flags      integer NOT NULL,
  cas        integer NOT NULL,
  expires_ms integer,
  key        blob NOT NULL,
  value      blob NOT NULL
) STRICT;
CREATE INDEX keyjournal_entries_by_chunk ON keyjournal_entries (part, chunk);

CREATE VIEW keyjournal_items AS
SELECT s.id AS snapshot,
       s.pool,
       p.server,
       CASE e.kind WHEN 0 THEN 'item' WHEN 1 THEN 'tombstone' ELSE 'deadline' END AS kind,
       CAST(e.key AS text) AS key,
       e.key AS key_bytes,
       e.flags,
       datetime(e.expires_ms / 1000, 'unixepoch') AS expires_at,
       length(e.value) AS size,
       e.value
FROM keyjournal_snapshots s
JOIN keyjournal_parts p ON p.snapshot = s.id AND p.state = 'kept'
JOIN keyjournal_entries e ON e.part = p.id;
