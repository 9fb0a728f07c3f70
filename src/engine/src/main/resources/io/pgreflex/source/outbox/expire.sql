-- Removes some of what every reader has delivered and none retains, and returns how many commits.
CREATE OR REPLACE FUNCTION pgstream.expire(stream bigint, most int) RETURNS bigint LANGUAGE sql
SET enable_seqscan = off AS $$
  WITH delivered AS (
    SELECT position, committed_at FROM pgstream.commits WHERE stream_id = stream
      AND position < (SELECT min(confirmed) FROM pgstream.readers WHERE stream_id = stream)
    ORDER BY position LIMIT most),
  -- Positions stay ahead once the clock has been, so they do not tell a commit's age. One that is
  -- dated in the future goes with those before it.
  retained AS (
    SELECT position FROM delivered WHERE committed_at <= now() + interval '1 minute'
      AND committed_at >= now() - (SELECT max(retention) FROM pgstream.readers WHERE stream_id = stream)
    LIMIT 1),
  expired AS (
    DELETE FROM pgstream.commits WHERE stream_id = stream AND position = ANY (ARRAY(
      SELECT position FROM pgstream.commits WHERE stream_id = stream
        AND position < coalesce((TABLE retained), (SELECT max(position) + 1 FROM delivered))
      ORDER BY position LIMIT most))
    RETURNING xid, created_at),
  removed AS (
    DELETE FROM pgstream.events WHERE ctid = ANY (ARRAY(
      SELECT e.ctid FROM expired x, LATERAL (
        -- The OFFSET keeps this one look-up for each commit, whatever the statistics say.
        SELECT ctid FROM pgstream.events
        WHERE xid = x.xid AND created_at = x.created_at AND stream_id = stream AND error IS NULL
        OFFSET 0) e)))
  SELECT count(*) FROM expired
$$;

GRANT EXECUTE ON FUNCTION pgstream.expire TO PUBLIC;
