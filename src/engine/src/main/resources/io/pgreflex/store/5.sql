-- What a source keeps for a query over several sources. Log positions are plain numbers here,
-- since a log is closed when its source starts a new era.
CREATE TABLE pgreflex.relay_logs (
  id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
  source text NOT NULL REFERENCES pgreflex.sources ON DELETE CASCADE ON UPDATE CASCADE,
  -- The first id of the query's pipeline, whose state may be in another database.
  reader text NOT NULL,
  UNIQUE (source, reader),

  -- The reader sets these. It asks for the keys of some tables, or with null for all.
  tables text,
  limit_bytes bigint NOT NULL,
  opened_by uuid,
  wanted bigint NOT NULL DEFAULT 0,
  confirmed bigint NOT NULL DEFAULT 0,

  -- The source sets these. The log has every transaction from confirmed up to head.
  granted boolean NOT NULL DEFAULT false,
  epoch bigint NOT NULL DEFAULT 0,
  head bigint NOT NULL DEFAULT 0,
  last_lsn bigint NOT NULL DEFAULT 0,
  last_micros bigint NOT NULL DEFAULT 0,
  -- Why it takes no more events.
  closed text,

  -- What the source's starts have found, until the reader has taken note: the least position that
  -- the log had come to, whether the server may have gone back, and the changes of tables as JSON.
  resumed_at bigint,
  doubted boolean NOT NULL DEFAULT false,
  changes text,

  events bigint NOT NULL DEFAULT 0,
  bytes bigint NOT NULL DEFAULT 0
);

-- A slice is known by its last event.
CREATE TABLE pgreflex.relay_slices (
  log uuid REFERENCES pgreflex.relay_logs ON DELETE CASCADE,
  lsn bigint,
  ordinal bigint,
  events int NOT NULL,
  data bytea NOT NULL,
  PRIMARY KEY (log, lsn, ordinal)
);

ALTER TABLE pgreflex.relay_slices ALTER data SET STORAGE EXTERNAL;
