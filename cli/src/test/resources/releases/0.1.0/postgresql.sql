CREATE TABLE keyjournal_entries (
    part bigint NOT NULL,
    chunk integer NOT NULL,
    kind integer NOT NULL,
    flags bigint NOT NULL,
    cas bigint NOT NULL,
    expires_ms bigint,
    key bytea NOT NULL,
    value bytea NOT NULL
);
CREATE TABLE keyjournal_parts (
    id bigint NOT NULL,
    snapshot text NOT NULL,
    server text NOT NULL,
    state text NOT NULL,
    claim text NOT NULL,
    claimed_ms bigint NOT NULL,
    CONSTRAINT keyjournal_parts_state_check CHECK ((state = ANY (ARRAY['draft'::text, 'kept'::text, 'dead'::text])))
);
CREATE TABLE keyjournal_snapshots (
    id text NOT NULL,
    pool text NOT NULL,
    started_ms bigint NOT NULL,
    parent text,
    items bigint NOT NULL,
    manifest text NOT NULL
);
CREATE VIEW keyjournal_items AS
 SELECT s.id AS snapshot,
    s.pool,
    p.server,
        CASE e.kind
            WHEN 0 THEN 'item'::text
            WHEN 1 THEN 'tombstone'::text
            ELSE 'deadline'::text
        END AS kind,
    encode(e.key, 'escape'::text) AS key,
    e.key AS key_bytes,
    e.flags,
    to_timestamp((((e.expires_ms)::numeric / 1000.0))::double precision) AS expires_at,
    length(e.value) AS size,
    e.value
   FROM ((keyjournal_snapshots s
     JOIN keyjournal_parts p ON (((p.snapshot = s.id) AND (p.state = 'kept'::text))))
     JOIN keyjournal_entries e ON ((e.part = p.id)));
CREATE TABLE keyjournal_store_history (
    installed_rank integer NOT NULL,
    version character varying(50),
    description character varying(200) NOT NULL,
    type character varying(20) NOT NULL,
    script character varying(1000) NOT NULL,
    checksum integer,
    installed_by character varying(100) NOT NULL,
    installed_on timestamp without time zone DEFAULT now() NOT NULL,
    execution_time integer NOT NULL,
    success boolean NOT NULL
);
CREATE TABLE keyjournal_vault (
    pool text NOT NULL,
    key bytea NOT NULL,
    state text NOT NULL,
    server text NOT NULL,
    expires_ms bigint,
    due_ms bigint,
    retries integer NOT NULL,
    digest bigint NOT NULL,
    intents text NOT NULL,
    copies text NOT NULL,
    flags bigint,
    value bytea,
    CONSTRAINT keyjournal_vault_state_check CHECK ((state = ANY (ARRAY['protected'::text, 'pending'::text, 'unprotected'::text, 'gone'::text])))
);
CREATE TABLE keyjournal_vault_history (
    installed_rank integer NOT NULL,
    version character varying(50),
    description character varying(200) NOT NULL,
    type character varying(20) NOT NULL,
    script character varying(1000) NOT NULL,
    checksum integer,
    installed_by character varying(100) NOT NULL,
    installed_on timestamp without time zone DEFAULT now() NOT NULL,
    execution_time integer NOT NULL,
    success boolean NOT NULL
);
CREATE TABLE keyjournal_vault_progress (
    pool text NOT NULL,
    owner text NOT NULL,
    beat bigint NOT NULL,
    checkpoint text NOT NULL
);
INSERT INTO keyjournal_entries VALUES (7865074127186300094, 0, 0, 0, 1, NULL, '\x656d707479', '\x');
INSERT INTO keyjournal_entries VALUES (7865074127186300094, 0, 0, 0, 3, NULL, '\x6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b', '\x6c6f6e67206b6579');
INSERT INTO keyjournal_entries VALUES (7865074127186300094, 0, 0, 0, 2, NULL, '\x636cc3a93ac3a9', '\x6f7468657220736572766572');
INSERT INTO keyjournal_entries VALUES (6455867255090109031, 0, 0, 0, 2, NULL, '\x6368616e676564', '\x6f6c64');
INSERT INTO keyjournal_entries VALUES (6455867255090109031, 0, 0, 0, 1, NULL, '\x73616d65', '\x617320697420776173');
INSERT INTO keyjournal_entries VALUES (6455867255090109031, 0, 0, 7, 4, 3834480000878, '\x746f7563686564', '\x6c61746572');
INSERT INTO keyjournal_entries VALUES (6455867255090109031, 0, 0, 0, 3, NULL, '\x64656c65746564', '\x676f6e65');
INSERT INTO keyjournal_entries VALUES (6455867255090109031, 0, 0, 4294967295, 5, 3834480000878, '\x6279746573', '\x000102030405060708090a0b0c0d0e0f101112131415161718191a1b1c1d1e1f202122232425262728292a2b2c2d2e2f303132333435363738393a3b3c3d3e3f404142434445464748494a4b4c4d4e4f505152535455565758595a5b5c5d5e5f606162636465666768696a6b6c6d6e6f707172737475767778797a7b7c7d7e7f808182838485868788898a8b8c8d8e8f909192939495969798999a9b9c9d9e9fa0a1a2a3a4a5a6a7a8a9aaabacadaeafb0b1b2b3b4b5b6b7b8b9babbbcbdbebfc0c1c2c3c4c5c6c7c8c9cacbcccdcecfd0d1d2d3d4d5d6d7d8d9dadbdcdddedfe0e1e2e3e4e5e6e7e8e9eaebecedeeeff0f1f2f3f4f5f6f7f8f9fafbfcfdfeff');
INSERT INTO keyjournal_entries VALUES (6022925236626651559, 0, 0, 0, 5, NULL, '\x6164646564', '\x73696e6365');
INSERT INTO keyjournal_entries VALUES (3467569123060937147, 0, 2, 0, 0, 3874480001307, '\x746f7563686564', '\x');
INSERT INTO keyjournal_entries VALUES (3467569123060937147, 0, 1, 0, 0, NULL, '\x64656c65746564', '\x');
INSERT INTO keyjournal_entries VALUES (3467569123060937147, 0, 0, 1, 6, 3874480001334, '\x6368616e676564', '\x6e6577');
INSERT INTO keyjournal_parts VALUES (6455867255090109031, 'full', '/proc/self/cwd/target/cache-a.sock', 'kept', 'claim-1 1092e45a-ceff-34df-a621-499dd0a7e2b6 8426 e8853e0d-25db-453d-bf66-e9d7af7fdb34', 1798802639852);
INSERT INTO keyjournal_parts VALUES (7865074127186300094, 'full', '/proc/self/cwd/target/cache-b.sock', 'kept', 'claim-1 1092e45a-ceff-34df-a621-499dd0a7e2b6 8426 e8853e0d-25db-453d-bf66-e9d7af7fdb34', 1798802639852);
INSERT INTO keyjournal_parts VALUES (3467569123060937147, 'increment', '/proc/self/cwd/target/cache-a.sock', 'kept', 'claim-1 1092e45a-ceff-34df-a621-499dd0a7e2b6 8595 bd1597a8-c3e5-4a39-ba2b-ef7448f50f07', 1798802642293);
INSERT INTO keyjournal_parts VALUES (6022925236626651559, 'increment', '/proc/self/cwd/target/cache-b.sock', 'kept', 'claim-1 1092e45a-ceff-34df-a621-499dd0a7e2b6 8595 bd1597a8-c3e5-4a39-ba2b-ef7448f50f07', 1798802642296);
INSERT INTO keyjournal_snapshots VALUES ('full', 'shop', 1798802639833, NULL, 8, '{
  "format" : 1,
  "id" : "full",
  "pool" : "shop",
  "startedAt" : "2027-01-01T11:23:59.833Z",
  "finishedAt" : "2027-01-01T11:23:59.885Z",
  "match" : [ "*" ],
  "exclude" : [ "left-out:*" ],
  "fromJournal" : false,
  "partial" : false,
  "servers" : [ {
    "server" : "/proc/self/cwd/target/cache-a.sock",
    "pid" : 8149,
    "startedAt" : 64322634,
    "flushes" : 0,
    "held" : 5,
    "cold" : false,
    "partial" : false,
    "items" : 5,
    "tombstones" : 0,
    "deadlines" : 0,
    "pieces" : [ {
      "name" : "6455867255090109031",
      "bytes" : 447,
      "checksum" : "crc32c-sum:000000035025ad4a"
    } ]
  }, {
    "server" : "/proc/self/cwd/target/cache-b.sock",
    "pid" : 8166,
    "startedAt" : 64322634,
    "flushes" : 0,
    "held" : 3,
    "cold" : false,
    "partial" : false,
    "items" : 3,
    "tombstones" : 0,
    "deadlines" : 0,
    "pieces" : [ {
      "name" : "7865074127186300094",
      "bytes" : 366,
      "checksum" : "crc32c-sum:0000000145c5ea07"
    } ]
  } ],
  "unreachable" : [ ],
  "checksum" : "crc32:3b0deaa4"
}
');
INSERT INTO keyjournal_snapshots VALUES ('increment', 'shop', 1798802642265, 'full', 2, '{
  "format" : 1,
  "id" : "increment",
  "pool" : "shop",
  "startedAt" : "2027-01-01T11:24:02.265Z",
  "finishedAt" : "2027-01-01T11:24:02.342Z",
  "match" : [ "*" ],
  "exclude" : [ "left-out:*" ],
  "parent" : "full",
  "fromJournal" : false,
  "partial" : false,
  "servers" : [ {
    "server" : "/proc/self/cwd/target/cache-a.sock",
    "pid" : 8149,
    "startedAt" : 64322634,
    "flushes" : 0,
    "held" : 4,
    "cold" : false,
    "partial" : false,
    "items" : 1,
    "tombstones" : 1,
    "deadlines" : 1,
    "pieces" : [ {
      "name" : "3467569123060937147",
      "bytes" : 108,
      "checksum" : "crc32c-sum:00000001b4d25743"
    } ]
  }, {
    "server" : "/proc/self/cwd/target/cache-b.sock",
    "pid" : 8166,
    "startedAt" : 64322634,
    "flushes" : 0,
    "held" : 4,
    "cold" : false,
    "partial" : false,
    "items" : 1,
    "tombstones" : 0,
    "deadlines" : 0,
    "pieces" : [ {
      "name" : "6022925236626651559",
      "bytes" : 38,
      "checksum" : "crc32c-sum:000000002b8f76e6"
    } ]
  } ],
  "unreachable" : [ ],
  "checksum" : "crc32:33049f8f"
}
');
INSERT INTO keyjournal_store_history VALUES (1, '1', 'snapshots', 'SQL', 'V1__snapshots.sql', 706304814, 'keyjournal', '2027-01-01 11:23:59.788561', 7, true);
INSERT INTO keyjournal_vault VALUES ('shop', '\x73657373696f6e3a726573746172746564', 'protected', '/proc/self/cwd/target/cache-b.sock', 3834480001013, 3834480011013, 0, -4284334653487185902, '[]', '[{"server":"/proc/self/cwd/target/cache-b.sock","run":{"pid":8648,"startedAt":64322640},"cas":6,"size":18,"expiresAt":3834480001103,"stale":false}]', 0, '\x6f75746c6976657320612072657374617274');
INSERT INTO keyjournal_vault VALUES ('shop', '\x73657373696f6e3a6279746573', 'protected', '/proc/self/cwd/target/cache-a.sock', 3834480001073, 3834480011073, 0, -7186592390679888129, '[]', '[{"server":"/proc/self/cwd/target/cache-a.sock","run":{"pid":8637,"startedAt":64322640},"cas":27,"size":256,"expiresAt":3834480001134,"stale":false}]', 4294967295, '\x000102030405060708090a0b0c0d0e0f101112131415161718191a1b1c1d1e1f202122232425262728292a2b2c2d2e2f303132333435363738393a3b3c3d3e3f404142434445464748494a4b4c4d4e4f505152535455565758595a5b5c5d5e5f606162636465666768696a6b6c6d6e6f707172737475767778797a7b7c7d7e7f808182838485868788898a8b8c8d8e8f909192939495969798999a9b9c9d9e9fa0a1a2a3a4a5a6a7a8a9aaabacadaeafb0b1b2b3b4b5b6b7b8b9babbbcbdbebfc0c1c2c3c4c5c6c7c8c9cacbcccdcecfd0d1d2d3d4d5d6d7d8d9dadbdcdddedfe0e1e2e3e4e5e6e7e8e9eaebecedeeeff0f1f2f3f4f5f6f7f8f9fafbfcfdfeff');
INSERT INTO keyjournal_vault VALUES ('shop', '\x73657373696f6e3a6b657074', 'protected', '/proc/self/cwd/target/cache-a.sock', NULL, NULL, 0, -5447191400997191676, '[]', '[{"server":"/proc/self/cwd/target/cache-a.sock","run":{"pid":8637,"startedAt":64322640},"cas":26,"size":4,"expiresAt":9223372036854775807,"stale":false}]', 0, '\x6b657074');
INSERT INTO keyjournal_vault VALUES ('shop', '\x73657373696f6e3a637261776c6564', 'unprotected', '/proc/self/cwd/target/cache-a.sock', NULL, NULL, 0, 0, '[]', '[]', NULL, NULL);
INSERT INTO keyjournal_vault VALUES ('shop', '\x73657373696f6e3a746f7563686564', 'protected', '/proc/self/cwd/target/cache-a.sock', 3874480000604, 3874480010604, 0, 3322176002527854607, '[]', '[{"server":"/proc/self/cwd/target/cache-a.sock","run":{"pid":8637,"startedAt":64322640},"cas":28,"size":15,"expiresAt":3874480000614,"stale":false}]', 0, '\x73657373696f6e20746f7563686564');
INSERT INTO keyjournal_vault VALUES ('shop', '\x73657373696f6e3a65766963746564', 'protected', '/proc/self/cwd/target/cache-a.sock', 3834480001120, 3834480011120, 0, -1633369018922434545, '[]', '[{"server":"/proc/self/cwd/target/cache-a.sock","run":{"pid":8637,"startedAt":64322640},"cas":29,"size":15,"expiresAt":3834480001227,"stale":false}]', 0, '\x73657373696f6e2065766963746564');
INSERT INTO keyjournal_vault VALUES ('shop', '\x73657373696f6e3a77697468647261776e', 'protected', '/proc/self/cwd/target/cache-a.sock', 3834480001142, 3834480011142, 0, -4786243762898599919, '[]', '[{"server":"/proc/self/cwd/target/cache-a.sock","run":{"pid":8637,"startedAt":64322640},"cas":30,"size":17,"expiresAt":3834480001227,"stale":false}]', 0, '\x73657373696f6e2077697468647261776e');
INSERT INTO keyjournal_vault VALUES ('shop', '\x73657373696f6e3a756e6365727461696e', 'unprotected', '/proc/self/cwd/target/cache-a.sock', 3834480001173, 1798802767956, 0, 448241001966862353, '[{"id":"i-sample-17","lapsesAt":1798802767956,"outranked":false,"answered":true}]', '[{"server":"/proc/self/cwd/target/cache-a.sock","run":{"pid":8637,"startedAt":64322640},"cas":32,"size":17,"expiresAt":3834480001227,"stale":false}]', 0, NULL);
INSERT INTO keyjournal_vault VALUES ('shop', '\x73657373696f6e3a6f70656e', 'protected', '/proc/self/cwd/target/cache-a.sock', 3834480001196, 1798802767972, 0, -2603590251209293812, '[{"id":"i-sample-18","lapsesAt":1798802767972,"outranked":false,"answered":false}]', '[{"server":"/proc/self/cwd/target/cache-a.sock","run":{"pid":8637,"startedAt":64322640},"cas":33,"size":12,"expiresAt":3834480001256,"stale":false}]', 0, '\x73657373696f6e206f70656e');
INSERT INTO keyjournal_vault VALUES ('shop', '\x73657373696f6e3a6c617374', 'protected', '/proc/self/cwd/target/cache-a.sock', NULL, NULL, 0, 530866208417775620, '[]', '[{"server":"/proc/self/cwd/target/cache-a.sock","run":{"pid":8637,"startedAt":64322640},"cas":41,"size":4,"expiresAt":9223372036854775807,"stale":false}]', 0, '\x6c617374');
INSERT INTO keyjournal_vault VALUES ('shop', '\x73657373696f6e3a7374616c65', 'protected', '/proc/self/cwd/target/cache-a.sock', NULL, 1798802710613, 2, -3846007398112165878, '[]', '[{"server":"/proc/self/cwd/target/cache-b.sock","run":{"pid":0,"startedAt":0},"cas":0,"size":5,"expiresAt":9223372036854775807,"stale":true},{"server":"/proc/self/cwd/target/cache-a.sock","run":{"pid":8637,"startedAt":64322640},"cas":40,"size":10,"expiresAt":9223372036854775807,"stale":false}]', 0, '\x6d6f76656420746f2061');
INSERT INTO keyjournal_vault VALUES ('shop', '\x73657373696f6e3a7374616c652d72656164', 'gone', '/proc/self/cwd/target/cache-b.sock', NULL, 1798802710613, 2, -4320540948619591675, '[{"id":"i-sample-16","lapsesAt":1798802767919,"outranked":false,"answered":true}]', '[{"server":"/proc/self/cwd/target/cache-b.sock","run":{"pid":9322,"startedAt":64322661},"cas":5,"size":5,"expiresAt":9223372036854775807,"stale":true}]', 0, NULL);
INSERT INTO keyjournal_vault VALUES ('shop', '\x73657373696f6e3a70656e64696e67', 'pending', '/proc/self/cwd/target/cache-b.sock', NULL, 1798802710613, 2, 0, '[]', '[{"server":"/proc/self/cwd/target/cache-b.sock","run":{"pid":0,"startedAt":0},"cas":0,"size":7,"expiresAt":9223372036854775807,"stale":false}]', NULL, NULL);
INSERT INTO keyjournal_vault_history VALUES (1, '0', '<< Flyway Baseline >>', 'BASELINE', '<< Flyway Baseline >>', NULL, 'keyjournal', '2027-01-01 11:24:05.696355', 0, true);
INSERT INTO keyjournal_vault_history VALUES (2, '1', 'vault', 'SQL', 'V1__vault.sql', 352551096, 'keyjournal', '2027-01-01 11:24:05.729074', 6, true);
INSERT INTO keyjournal_vault_progress VALUES ('shop', 'fdad6419-57ac-4f9e-8096-a2a00fc8caf5', 199, '{"position":{"topicId":"2SHa3OVmTgSQWX9LfUfW_A","offsets":[66,58]},"match":["session:*"],"exclude":[],"flushes":[{"server":"/proc/self/cwd/target/cache-b.sock","due":4102444800000}]}');
ALTER TABLE ONLY keyjournal_parts
    ADD CONSTRAINT keyjournal_parts_pkey PRIMARY KEY (id);
ALTER TABLE ONLY keyjournal_snapshots
    ADD CONSTRAINT keyjournal_snapshots_pkey PRIMARY KEY (id);
ALTER TABLE ONLY keyjournal_store_history
    ADD CONSTRAINT keyjournal_store_history_pk PRIMARY KEY (installed_rank);
ALTER TABLE ONLY keyjournal_vault_history
    ADD CONSTRAINT keyjournal_vault_history_pk PRIMARY KEY (installed_rank);
ALTER TABLE ONLY keyjournal_vault
    ADD CONSTRAINT keyjournal_vault_pkey PRIMARY KEY (key, pool);
ALTER TABLE ONLY keyjournal_vault_progress
    ADD CONSTRAINT keyjournal_vault_progress_pkey PRIMARY KEY (pool);
CREATE INDEX keyjournal_entries_by_chunk ON keyjournal_entries USING btree (part, chunk);
CREATE INDEX keyjournal_store_history_s_idx ON keyjournal_store_history USING btree (success);
CREATE INDEX keyjournal_vault_by_due ON keyjournal_vault USING btree (due_ms) WHERE (due_ms IS NOT NULL);
CREATE INDEX keyjournal_vault_history_s_idx ON keyjournal_vault_history USING btree (success);
CREATE INDEX keyjournal_vault_without_value ON keyjournal_vault USING btree (key, pool, state) WHERE (state <> 'protected'::text);
