-- A position is text that sorts in commit order: era, log position and ordinal, in hex.
CREATE DOMAIN pgreflex.position AS text COLLATE "C";

CREATE TABLE pgreflex.sources (
  id text PRIMARY KEY,
  lineage uuid NOT NULL DEFAULT gen_random_uuid(),
  epoch bigint NOT NULL,
  position pgreflex.position,
  memo text,
  last_feed_number bigint NOT NULL DEFAULT 0,
  resync boolean NOT NULL DEFAULT false,
  -- The source whose database kept the config's definitions when this one last ran.
  keeper text
);

CREATE TABLE pgreflex.queries (
  source text REFERENCES pgreflex.sources ON DELETE CASCADE,
  id text,
  feed_number bigint NOT NULL,
  definition text NOT NULL,
  floor pgreflex.position NOT NULL,
  ceiling pgreflex.position,
  PRIMARY KEY (source, id)
);

CREATE TABLE pgreflex.query_chunks (
  source text,
  query text,
  number bigint,
  data bytea NOT NULL,
  PRIMARY KEY (source, query, number),
  FOREIGN KEY (source, query) REFERENCES pgreflex.queries ON DELETE CASCADE
);

CREATE TABLE pgreflex.reactions (
  source text REFERENCES pgreflex.sources ON DELETE CASCADE,
  id text,
  lineage uuid NOT NULL UNIQUE DEFAULT gen_random_uuid(),
  feeds text NOT NULL DEFAULT '',
  afresh boolean NOT NULL DEFAULT false,
  -- Counts the operator's changes to the dead letters, so that the host looks again.
  nudges bigint NOT NULL DEFAULT 0,
  PRIMARY KEY (source, id)
);

CREATE TABLE pgreflex.marks (
  lineage uuid REFERENCES pgreflex.reactions (lineage) ON DELETE CASCADE,
  scope text,
  position pgreflex.position NOT NULL,
  PRIMARY KEY (lineage, scope)
);

CREATE TABLE pgreflex.backfills (
  lineage uuid REFERENCES pgreflex.reactions (lineage) ON DELETE CASCADE,
  table_key bigint,
  since pgreflex.position NOT NULL,
  PRIMARY KEY (lineage, table_key)
);

CREATE TABLE pgreflex.backlog (
  lineage uuid REFERENCES pgreflex.reactions (lineage) ON DELETE CASCADE,
  first pgreflex.position NOT NULL,
  next pgreflex.position,
  events int NOT NULL,
  micros bigint NOT NULL,
  data bytea NOT NULL,
  PRIMARY KEY (lineage, next)
);

CREATE TABLE pgreflex.dead_letters (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  source text NOT NULL REFERENCES pgreflex.sources ON DELETE CASCADE,
  -- A reaction, or a query that could not evaluate a row.
  owner text NOT NULL,
  position pgreflex.position NOT NULL,
  key bigint NOT NULL,
  old_key bigint NOT NULL,
  table_key bigint NOT NULL,
  state text NOT NULL,
  reason text NOT NULL,
  event bytea NOT NULL,
  parked_at timestamptz NOT NULL DEFAULT now(),
  reported boolean NOT NULL,
  flooded boolean NOT NULL DEFAULT false,
  replay boolean NOT NULL DEFAULT false,
  ticket bigint,
  -- A shared source may carry the events of several databases, whose positions can be equal.
  UNIQUE (source, owner, position, key)
);
CREATE INDEX ON pgreflex.dead_letters (source, id) WHERE NOT reported;
CREATE INDEX ON pgreflex.dead_letters (source, owner, id);

-- The id is that of the source itself, or of one of its queries or reactions.
CREATE TABLE pgreflex.pauses (
  source text,
  id text,
  PRIMARY KEY (source, id)
);

-- What was defined through the API. Only sealed, which is encrypted, holds secrets.
CREATE TABLE pgreflex.definitions (
  id text PRIMARY KEY,
  number bigint GENERATED ALWAYS AS IDENTITY,
  -- A name of the config that it belongs to. Several may share this database.
  config text NOT NULL,
  category text NOT NULL,
  shown text NOT NULL,
  sealed text
);

-- The order in which a query over several sources saw their transactions.
CREATE TABLE pgreflex.turns (
  source text REFERENCES pgreflex.sources ON DELETE CASCADE,
  number bigint,
  member int NOT NULL,
  until pgreflex.position NOT NULL,
  PRIMARY KEY (source, number)
);

-- What the active host last said of itself. Unlogged, as it changes every second under load.
CREATE UNLOGGED TABLE pgreflex.status (
  source text,
  kind text,
  id text,
  state text NOT NULL,
  behind_since bigint NOT NULL,
  detail text NOT NULL,
  last_error text NOT NULL,
  PRIMARY KEY (source, kind, id)
);

-- Compressing these would cost the server more than it saves.
ALTER TABLE pgreflex.query_chunks ALTER data SET STORAGE EXTERNAL;
ALTER TABLE pgreflex.backlog ALTER data SET STORAGE EXTERNAL;
