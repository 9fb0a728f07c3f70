-- A request to give a reaction the rows of a table, or of a query's result, and how far it has come.
ALTER TABLE pgreflex.backfills
  -- Set only by release 0.1.0, for which a table's mark from this position on meant done.
  ALTER since DROP NOT NULL,
  ADD label text NOT NULL DEFAULT '',
  -- Grows with each request, so that a host cannot save the progress of an earlier one.
  ADD number bigint NOT NULL DEFAULT 0,
  ADD state text NOT NULL DEFAULT 'DUE',
  ADD on_demand boolean NOT NULL DEFAULT false,
  ADD condition text,
  ADD progress text,
  -- Why it ended before its last row, if it did.
  ADD failure text,
  ADD rows_read bigint NOT NULL DEFAULT 0,
  ADD rows_expected bigint NOT NULL DEFAULT 0,
  -- How many parts its last chunk has in backfill_chunks.
  ADD recorded int NOT NULL DEFAULT 0;

UPDATE pgreflex.backfills b SET state = 'DONE' FROM pgreflex.marks m
WHERE m.lineage = b.lineage AND m.scope = 'table ' || b.table_key AND m.position >= b.since;

-- The last chunk of a request. The table cannot be read as it was a second time.
CREATE TABLE pgreflex.backfill_chunks (
  lineage uuid,
  table_key bigint,
  part int,
  data bytea NOT NULL,
  PRIMARY KEY (lineage, table_key, part),
  FOREIGN KEY (lineage, table_key) REFERENCES pgreflex.backfills ON DELETE CASCADE
);

ALTER TABLE pgreflex.queries
  -- The progress of each table that it is reading.
  ADD reads text,
  -- Whether its followers get nothing until it has read them.
  ADD filling boolean NOT NULL DEFAULT false;

-- The result that the followers of a query hold, while that query is filled anew.
CREATE TABLE pgreflex.former_results (
  source text,
  query text,
  part int,
  data bytea NOT NULL,
  PRIMARY KEY (source, query, part),
  FOREIGN KEY (source, query) REFERENCES pgreflex.queries ON DELETE CASCADE ON UPDATE CASCADE
);

ALTER TABLE pgreflex.backfill_chunks ALTER data SET STORAGE EXTERNAL;
ALTER TABLE pgreflex.former_results ALTER data SET STORAGE EXTERNAL;
