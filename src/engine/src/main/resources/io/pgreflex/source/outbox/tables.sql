CREATE TABLE pgstream.subscriptions (
  id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
  key text NOT NULL,
  stream_id bigint NOT NULL,
  operation text NOT NULL CHECK (operation IN ('INSERT', 'UPDATE', 'DELETE')),
  schema_name text NOT NULL,
  table_name text NOT NULL,
  when_clause text,
  column_names text[],
  metadata jsonb CHECK (jsonb_typeof(metadata) = 'object'),
  payload_extensions jsonb DEFAULT '[]' CHECK (jsonb_typeof(payload_extensions) = 'array'),
  metadata_extensions jsonb DEFAULT '[]' CHECK (jsonb_typeof(metadata_extensions) = 'array'),
  UNIQUE (stream_id, key, schema_name, table_name, operation)
);

-- One index and no partitions: a writer pays for every index, and would fail on a missing partition.
CREATE TABLE pgstream.events (
  id uuid NOT NULL DEFAULT gen_random_uuid(),
  payload jsonb NOT NULL,
  metadata jsonb CHECK (jsonb_typeof(metadata) = 'object'),
  stream_id bigint NOT NULL,
  created_at timestamptz NOT NULL DEFAULT now(),
  -- Why the subscription could not make this event. Such an event is logged and kept, not delivered.
  error text,
  -- A hash of the source row's key.
  row_key bigint,
  xid xid8 NOT NULL DEFAULT pg_current_xact_id(),
  seq bigint GENERATED ALWAYS AS IDENTITY,
  PRIMARY KEY (xid, seq)
);

CREATE TABLE pgstream.streams (
  id bigint PRIMARY KEY,
  -- The greatest position in commits.
  position bigint NOT NULL DEFAULT 0,
  -- Every transaction that this snapshot sees has been put in commits.
  swept pg_snapshot NOT NULL DEFAULT '1:1:',
  -- The cluster that the snapshot is of.
  system_id bigint
);

-- The order of delivery. It is written before anything is delivered, so each event keeps its
-- position whether its transaction was learnt of from the slot or from the table.
CREATE TABLE pgstream.commits (
  stream_id bigint NOT NULL,
  -- Never behind the clock in microseconds, so that none is used twice after a failover.
  position bigint NOT NULL,
  -- A restore into another cluster repeats transaction ids, but not with the same start time.
  xid xid8 NOT NULL,
  created_at timestamptz NOT NULL,
  first_seq bigint NOT NULL,
  committed_at timestamptz NOT NULL,
  PRIMARY KEY (stream_id, position),
  UNIQUE (xid, created_at, stream_id)
);

-- The sources that read a stream.
CREATE TABLE pgstream.readers (
  stream_id bigint NOT NULL REFERENCES pgstream.streams,
  source text NOT NULL,
  token uuid NOT NULL DEFAULT gen_random_uuid(),
  -- All before this position has been delivered.
  confirmed bigint NOT NULL,
  retention interval NOT NULL,
  -- The slot's stream is in commits up to here, as read through this publication.
  lsn pg_lsn,
  publication text,
  PRIMARY KEY (stream_id, source)
);

-- Locks a stream, and returns the position after which new commits go.
CREATE FUNCTION pgstream.last_position(stream bigint) RETURNS bigint LANGUAGE sql AS $$
  SELECT greatest(position, (extract(epoch FROM clock_timestamp()) * 1e6)::bigint)
  FROM pgstream.streams WHERE id = stream FOR UPDATE
$$;

-- Adds the transactions that the slot has sent, in their order.
CREATE FUNCTION pgstream.admit(
  stream bigint, xids xid8[], starts timestamptz[], seqs bigint[], ends bigint[])
RETURNS void LANGUAGE plpgsql SET enable_seqscan = off AS $$
DECLARE
  base bigint;
BEGIN
  -- A commit can reach a slot before other sessions see it.
  WHILE EXISTS (
    SELECT FROM unnest(xids, seqs) sent (xid, seq)
    WHERE NOT pg_visible_in_snapshot(sent.xid, pg_current_snapshot())
      AND (SELECT true FROM pgstream.events e WHERE e.xid = sent.xid AND e.seq = sent.seq) IS NULL)
  LOOP
    PERFORM pg_sleep(0.001);
  END LOOP;
  base := pgstream.last_position(stream);
  INSERT INTO pgstream.commits
  SELECT stream, base + n, xid, start, seq, 'epoch'::timestamptz + micros * interval '1 us'
  FROM unnest(xids, starts, seqs, ends) WITH ORDINALITY sent (xid, start, seq, micros, n)
  ON CONFLICT (xid, created_at, stream_id) DO NOTHING;
  UPDATE pgstream.streams SET position = base + cardinality(xids) WHERE id = stream;
END $$;

-- Adds the transactions that have committed since the last sweep, however early they began.
-- A row's next writer waits for the commit of the one before, so sorting by each transaction's last
-- event keeps the order of every row.
CREATE FUNCTION pgstream.sweep(stream bigint) RETURNS void LANGUAGE plpgsql
SET enable_seqscan = off AS $$
DECLARE
  system bigint := (pg_control_system()).system_identifier;
  seen pg_snapshot := pg_current_snapshot();
  last pg_snapshot;
  since xid8 := '0';
  late xid8[];
  -- Rows that were restored from another cluster may have any transaction id.
  limited boolean;
  added bigint;
  base bigint;
BEGIN
  SELECT swept, system_id IS NOT DISTINCT FROM system INTO last, limited
  FROM pgstream.streams WHERE id = stream;
  IF limited THEN
    since := pg_snapshot_xmax(last);
    late := ARRAY(SELECT pg_snapshot_xip(last));
    -- An idle stream writes nothing.
    IF NOT EXISTS (SELECT FROM pgstream.events WHERE xid >= since AND xid < pg_snapshot_xmax(seen))
      AND NOT EXISTS (SELECT FROM pgstream.events WHERE xid = ANY (late)) THEN
      RETURN;
    END IF;
  END IF;
  base := pgstream.last_position(stream);
  INSERT INTO pgstream.commits
  SELECT stream, base + row_number() OVER (ORDER BY last_seq), xid, created_at, first_seq, now()
  FROM (
    SELECT xid, created_at, min(seq) AS first_seq, max(seq) AS last_seq
    FROM (
      SELECT * FROM pgstream.events WHERE xid = ANY (late)
      UNION ALL
      SELECT * FROM pgstream.events WHERE xid >= since AND xid < CASE WHEN limited
        THEN pg_snapshot_xmax(pg_current_snapshot()) ELSE '9223372036854775807' END) unseen
    WHERE stream_id = stream
    GROUP BY xid, created_at) found
  ON CONFLICT (xid, created_at, stream_id) DO NOTHING;
  SELECT max(position) INTO added FROM pgstream.commits WHERE stream_id = stream;
  UPDATE pgstream.streams SET position = greatest(position, added), swept = seen, system_id = system
  WHERE id = stream;
END $$;
