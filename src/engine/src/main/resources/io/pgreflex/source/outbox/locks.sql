-- Attaching and detaching a subscription lock its table against writes, and the application queues
-- behind such a lock while it is only being waited for. So these triggers, which fire before all
-- others, take the lock in short tries.

CREATE FUNCTION pgstream.lock_briefly(target regclass, lock_mode text) RETURNS void LANGUAGE plpgsql
SET search_path = pg_catalog, pg_temp SET lock_timeout = '200ms' AS $$
DECLARE
  -- A transaction that already keeps others out of a table must not linger.
  tries int := CASE WHEN EXISTS (
    SELECT FROM pg_locks WHERE pid = pg_backend_pid() AND locktype = 'relation'
      AND relation <> 'pgstream.subscriptions'::regclass
      AND mode IN ('ShareRowExclusiveLock', 'AccessExclusiveLock')) THEN 1 ELSE 10 END;
BEGIN
  FOR attempt IN 1..tries LOOP
    PERFORM pg_sleep(0.2) WHERE attempt > 1;
    BEGIN
      EXECUTE format('LOCK TABLE %s IN %s MODE', target, lock_mode);
      RETURN;
    EXCEPTION WHEN lock_not_available THEN NULL;
    END;
  END LOOP;
  RAISE lock_not_available USING
    MESSAGE = format('the subscription is not changed, as an open transaction is using %s', target),
    HINT = 'Try again when that has ended. Waiting for it would hold up all who use the table.';
END $$;

CREATE FUNCTION pgstream.acquire() RETURNS trigger LANGUAGE plpgsql
SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  IF TG_OP <> 'INSERT' THEN
    PERFORM pgstream.lock_briefly(c.oid, 'ACCESS EXCLUSIVE')
    FROM pg_trigger t JOIN pg_class c ON c.oid = t.tgrelid
    WHERE t.tgfoid = 'pgstream.record'::regproc AND t.tgparentid = 0 AND pg_has_role(c.relowner, 'USAGE')
      AND (TG_OP = 'TRUNCATE' OR t.tgname = 'pgstream_' || replace(OLD.id::text, '-', '') || '_2');
  END IF;
  IF TG_OP IN ('INSERT', 'UPDATE') THEN
    PERFORM pgstream.lock_briefly(c.oid, 'SHARE ROW EXCLUSIVE')
    FROM pgstream.target(NEW) c WHERE pg_has_role(c.relowner, 'USAGE');
  END IF;
  RETURN NULL;
END $$;

CREATE TRIGGER acquire AFTER INSERT OR UPDATE OR DELETE ON pgstream.subscriptions
  FOR EACH ROW EXECUTE FUNCTION pgstream.acquire();
CREATE TRIGGER acquire_truncate BEFORE TRUNCATE ON pgstream.subscriptions
  FOR EACH STATEMENT EXECUTE FUNCTION pgstream.acquire();

GRANT EXECUTE ON FUNCTION pgstream.lock_briefly, pgstream.acquire TO PUBLIC;
