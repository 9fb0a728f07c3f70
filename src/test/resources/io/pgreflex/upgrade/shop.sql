SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
CREATE SCHEMA pgreflex;
CREATE SCHEMA pgstream;



-- *not* creating schema, since initdb creates it



CREATE DOMAIN pgreflex."position" AS text COLLATE pg_catalog."C";
CREATE FUNCTION pgreflex.pgreflex_shop_keeper() RETURNS event_trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET lock_timeout TO '1s'
    SET jit TO 'off'
    SET standard_conforming_strings TO 'on'
    SET "TimeZone" TO 'UTC'
    SET "DateStyle" TO 'ISO, YMD'
    AS $$DECLARE change text; touched oid[]; BEGIN
IF TG_TAG IN ('CREATE TABLE', 'CREATE TABLE AS', 'SELECT INTO', 'ALTER TABLE') THEN
  SELECT CASE WHEN bool_or(c.relkind = 'p' OR c.relispartition OR c.relhassubclass) IS NOT TRUE
              THEN coalesce(array_agg(c.oid) FILTER (WHERE c.relpersistence = 'p'), '{}') END
  INTO touched FROM pg_event_trigger_ddl_commands() d
  JOIN pg_class c ON d.classid = 'pg_class'::regclass AND c.oid = d.objid;
  IF touched = '{}' THEN RETURN; END IF;
END IF;
FOR change IN
  WITH wanted AS (
    SELECT oid, CASE WHEN flaw IS NULL THEN 'pgreflex_shop' ELSE 'pgreflex_shop_inserts' END::name AS pubname, clauses
    FROM (WITH RECURSIVE tree AS (
  SELECT c.oid AS root, c.oid
  FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
  WHERE c.relkind IN ('r', 'p') AND c.relpersistence = 'p' AND c.oid >= 16384
    AND n.nspname NOT IN ('pgreflex', 'pgstream',  'information_schema')
    AND (n.nspname = ANY (ARRAY[]::name[]) OR '{"public":{"customers":{"columns":null,"filter":null,"uses":[],"clauses":""},"orders":{"columns":null,"filter":null,"uses":[],"clauses":""}}}'::jsonb -> n.nspname::text ? c.relname::text) AND (touched IS NULL OR c.oid = ANY (touched))
  UNION ALL
  SELECT tree.root, c.oid FROM tree
  JOIN pg_inherits i ON i.inhparent = tree.oid
  JOIN pg_class c ON c.oid = i.inhrelid AND c.relispartition
), part AS MATERIALIZED (
  -- Each topmost table and its leaves. Under FULL, the key is the primary key.
  SELECT root, n.nspname, top.relname, top.relkind = 'p' AS partitioned, n.nspname = ANY (ARRAY[]::name[]) AS wide, named.*,
    c.oid, c.relreplident = 'f' AS whole,
    (SELECT array_agg(a.attname) FROM pg_index i
     JOIN pg_attribute a ON a.attrelid = c.oid AND a.attnum = ANY (i.indkey[0:i.indnkeyatts - 1])
     WHERE i.indrelid = c.oid AND i.indisvalid AND i.indimmediate AND CASE c.relreplident
       WHEN 'i' THEN i.indisreplident WHEN 'n' THEN false ELSE i.indisprimary END) AS key
  FROM tree JOIN pg_class c ON c.oid = tree.oid
  JOIN pg_class top ON top.oid = root JOIN pg_namespace n ON n.oid = top.relnamespace,
  jsonb_to_record(coalesce('{"public":{"customers":{"columns":null,"filter":null,"uses":[],"clauses":""},"orders":{"columns":null,"filter":null,"uses":[],"clauses":""}}}'::jsonb -> n.nspname::text -> top.relname::text, '{}'))
    AS named (columns name[], filter text, uses name[], clauses text)
  WHERE (c.oid = root OR c.relkind = 'r') AND root NOT IN (SELECT oid FROM tree WHERE oid <> root)
), judged AS (
  SELECT *, CASE
    WHEN NOT true THEN NULL
    WHEN NOT whole AND key IS NULL THEN 'NO_IDENTITY'
    WHEN columns IS NOT NULL AND (whole OR NOT key <@ columns) THEN 'COLUMNS'
    WHEN NOT whole AND NOT uses <@ key THEN 'FILTER'
    WHEN EXISTS (
      SELECT FROM pg_attribute a WHERE a.attrelid = part.oid AND NOT a.attisdropped AND CASE
        WHEN whole THEN a.attgenerated = 'v'
        ELSE a.attname = ANY (key) AND a.attgenerated <> '' AND NOT false END)
      THEN 'GENERATED'
    WHEN NOT whole AND (first_value(key) OVER (PARTITION BY root ORDER BY oid <> root) <@ key) IS NOT TRUE
      THEN 'PARTITION'
    END AS flaw
  FROM part
)
SELECT root AS oid, nspname, relname, partitioned, wide, columns, filter,
  coalesce(clauses, '') AS clauses,
  (array_agg(flaw ORDER BY oid) FILTER (WHERE flaw IS NOT NULL))[1] AS flaw,
  min(oid) FILTER (WHERE flaw IS NOT NULL)::regclass::text AS flawed,
  coalesce(array_agg(oid::int ORDER BY oid) FILTER (WHERE oid <> root), '{}') AS partitions
FROM judged GROUP BY 1, 2, 3, 4, 5, 6, 7, 8) scope WHERE flaw IS NULL OR NOT wide
  ), present AS (
    SELECT r.prrelid AS oid, p.pubname
    FROM pg_publication_rel r JOIN pg_publication p ON p.oid = r.prpubid
    WHERE p.pubname IN ('pgreflex_shop', 'pgreflex_shop_inserts') AND (touched IS NULL OR r.prrelid = ANY (touched))
  )
  SELECT format('ALTER PUBLICATION %I %s TABLE ONLY %s%s', pubname,
                CASE WHEN clauses IS NULL THEN 'DROP' ELSE 'ADD' END, oid::regclass, clauses)
  FROM wanted FULL JOIN present USING (oid, pubname)
  WHERE (wanted.oid IS NULL OR present.oid IS NULL)
    AND pubname IN (SELECT pubname FROM pg_publication p
                    WHERE obj_description(p.oid, 'pg_publication') = 'Kept by pgreflex for the source shop, scope d525a9bb438295f1')
  ORDER BY clauses NULLS FIRST, oid
LOOP
  BEGIN EXECUTE change; EXCEPTION WHEN OTHERS THEN RAISE WARNING 'pgreflex could not update its publications: %', SQLERRM; END;
END LOOP;
EXCEPTION WHEN OTHERS THEN RAISE WARNING 'pgreflex could not update its publications: %', SQLERRM;
END$$;
CREATE FUNCTION pgstream.admit(stream bigint, xids xid8[], starts timestamp with time zone[], seqs bigint[], ends bigint[]) RETURNS void
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    AS $$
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
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE pgstream.subscriptions (
    id uuid DEFAULT gen_random_uuid() NOT NULL,
    key text NOT NULL,
    stream_id bigint NOT NULL,
    operation text NOT NULL,
    schema_name text NOT NULL,
    table_name text NOT NULL,
    when_clause text,
    column_names text[],
    metadata jsonb,
    payload_extensions jsonb DEFAULT '[]'::jsonb,
    metadata_extensions jsonb DEFAULT '[]'::jsonb,
    CONSTRAINT subscriptions_metadata_check CHECK ((jsonb_typeof(metadata) = 'object'::text)),
    CONSTRAINT subscriptions_metadata_extensions_check CHECK ((jsonb_typeof(metadata_extensions) = 'array'::text)),
    CONSTRAINT subscriptions_operation_check CHECK ((operation = ANY (ARRAY['INSERT'::text, 'UPDATE'::text, 'DELETE'::text]))),
    CONSTRAINT subscriptions_payload_extensions_check CHECK ((jsonb_typeof(payload_extensions) = 'array'::text))
);
CREATE FUNCTION pgstream.attach(s pgstream.subscriptions, path text) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
DECLARE
  target pg_class := pgstream.target(s);
  name text := 'pgstream_' || replace(s.id::text, '-', '');
  drafter text := format('%I.%I',
    CASE WHEN has_schema_privilege('pgstream', 'CREATE') THEN 'pgstream' ELSE s.schema_name END, name);
  missing text;
BEGIN
  IF NOT pg_has_role(target.relowner, 'USAGE') THEN
    RAISE insufficient_privilege USING
      MESSAGE = format('subscription %s: only the owner of %s may subscribe to it', s.key, target.oid::regclass),
      HINT = 'A subscription shows every row, and its expressions run with the rights of each writer.';
  END IF;
  FOR missing IN SELECT unnest(s.column_names)
    EXCEPT SELECT attname FROM pg_attribute WHERE attrelid = target.oid AND attnum > 0
  LOOP
    RAISE undefined_column USING MESSAGE = format(
      'subscription %s: %s has no column %s', s.key, target.oid::regclass, missing);
  END LOOP;
  IF s.when_clause IS NOT NULL THEN
    PERFORM pgstream.check_expression(s, 'when_clause', format(E'(%s\n)', s.when_clause), path);
  END IF;
  PERFORM pgstream.check_extensions(s, 'payload_extensions', path);
  PERFORM pgstream.check_extensions(s, 'metadata_extensions', path);
  EXECUTE format('CREATE FUNCTION %s() RETURNS trigger LANGUAGE plpgsql %s AS %L', drafter,
    -- Names mean what they meant to the author, whatever a writer puts on its own path.
    CASE WHEN s.when_clause IS NOT NULL OR s.column_names IS NOT NULL
      OR s.payload_extensions <> '[]' OR s.metadata_extensions <> '[]'
    THEN 'SET search_path = ' || path END,
    pgstream.draft_sql(s, target.oid));
  EXECUTE format('GRANT EXECUTE ON FUNCTION %s() TO %s', drafter, target.relowner::regrole);
  EXECUTE format('CREATE TRIGGER %I AFTER %s ON %s FOR EACH ROW EXECUTE FUNCTION %s()',
    name || '_1', s.operation, target.oid::regclass, drafter);
  EXECUTE format('CREATE TRIGGER %I AFTER %s ON %s FOR EACH ROW EXECUTE FUNCTION pgstream.record(%L, %L)',
    name || '_2', s.operation, target.oid::regclass, s.stream_id, s.key);
END $$;
CREATE FUNCTION pgstream.check_expression(s pgstream.subscriptions, label text, expression text, path text) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
DECLARE
  row_type text := format('%I.%I%%ROWTYPE', s.schema_name, s.table_name);
  trial text := format(
    E'DO %L', format(
      E'DECLARE %s %s tg_op text; tg_table_name name; tg_table_schema name; BEGIN\n'
      'PERFORM WHERE CASE WHEN pg_backend_pid() = 0 THEN %s END; END',
      CASE WHEN s.operation <> 'DELETE' THEN 'new ' || row_type || ';' END,
      CASE WHEN s.operation <> 'INSERT' THEN 'old ' || row_type || ';' END,
      expression));
BEGIN
  PERFORM set_config('search_path', path, true);
  EXECUTE trial;
EXCEPTION WHEN OTHERS THEN
  RAISE EXCEPTION 'subscription %: % is not valid: %', s.key, label, SQLERRM USING ERRCODE = SQLSTATE,
    HINT = 'Write one SQL expression. It may use new (INSERT, UPDATE), old (UPDATE, DELETE), tg_op, '
      'tg_table_name and tg_table_schema.';
END $$;
CREATE FUNCTION pgstream.check_extensions(s pgstream.subscriptions, part text, path text) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $_$
DECLARE
  extension jsonb;
  place text;
  taken text[] := CASE part WHEN 'payload_extensions' THEN
    '{new,old,timestamp,tg_name,tg_op,tg_table_name,tg_table_schema}'::text[] ELSE '{}' END;
  other text;
BEGIN
  FOR extension IN SELECT jsonb_array_elements(nullif(to_jsonb(s) -> part, 'null')) LOOP
    place := extension ->> 'json_path';
    IF place IS NULL OR extension ->> 'expression' IS NULL OR place !~ '^[^.]+(\.[^.]+){0,31}$' THEN
      RAISE invalid_parameter_value USING
        MESSAGE = format('subscription %s: %s has the entry %s', s.key, part, extension),
        HINT = 'Write {"json_path": "a.b", "expression": "new.x"}. A path has at most 32 parts.';
    END IF;
    FOREACH other IN ARRAY taken LOOP
      IF starts_with(place || '.', other || '.') OR starts_with(other, place || '.') THEN
        RAISE invalid_parameter_value USING HINT = 'Choose another json_path.',
          MESSAGE = format('subscription %s: in %s, %s collides with %s', s.key, part, place, other);
      END IF;
    END LOOP;
    taken := taken || place;
    PERFORM pgstream.check_expression(
      s, format('the expression for %s in %s', place, part),
      format(E'jsonb_build_array((%s\n)) IS NULL', extension ->> 'expression'), path);
  END LOOP;
END $_$;
CREATE FUNCTION pgstream.detach(subscription uuid) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
DECLARE
  name text := 'pgstream_' || replace(subscription::text, '-', '');
  target regclass;
  drafter regprocedure;
BEGIN
  FOR target IN SELECT tgrelid FROM pg_trigger
    WHERE tgname = name || '_2' AND tgfoid = 'pgstream.record'::regproc AND tgparentid = 0
  LOOP
    EXECUTE format('DROP TRIGGER IF EXISTS %I ON %s', name || '_1', target);
    EXECUTE format('DROP TRIGGER %I ON %s', name || '_2', target);
  END LOOP;
  FOR drafter IN SELECT oid FROM pg_proc WHERE proname = name AND pg_has_role(proowner, 'USAGE') LOOP
    EXECUTE format('DROP FUNCTION %s', drafter);
  END LOOP;
END $$;
CREATE FUNCTION pgstream.draft_sql(s pgstream.subscriptions, target regclass) RETURNS text
    LANGUAGE sql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $_$
  SELECT format($body$
    DECLARE
      pgstream_error pg_catalog.json;
      pgstream_key pg_catalog.int8 := %1$s;
      pgstream_draft pg_catalog.text;
    BEGIN
      BEGIN
        IF (%2$s
        ) THEN
          pgstream_draft := pg_catalog.concat(%3$s, ',', %4$s, '"new":', %5$s, ',"old":', %6$s);
          pgstream_key := pg_catalog.hash_record_extended(ROW(%7$s), %1$s);
        END IF;
      EXCEPTION WHEN OTHERS OR assert_failure THEN
        -- If only the key has failed, the whole table's stands in for it.
        IF pgstream_draft IS NULL THEN
          pgstream_error := pg_catalog.to_json(SQLERRM);
          BEGIN
            pgstream_draft := pg_catalog.concat('{},{"new":', %8$s, ',"old":', %9$s);
          EXCEPTION WHEN OTHERS OR assert_failure THEN
            pgstream_draft := '{},{"new":null,"old":null';
          END;
        END IF;
      END;
      -- Always set, since the writer may have put something there.
      pgstream_draft := pg_catalog.set_config('pgstream.draft',
        CASE WHEN pgstream_draft IS NULL THEN '' ELSE pg_catalog.concat(
          '[', coalesce(pgstream_error, 'null'), ',', pgstream_key, ',', pgstream_draft) END, true);
      RETURN NULL;
    END $body$,
    hashtext(target::text),
    coalesce(s.when_clause, 'true'),
    pgstream.object_sql(s.metadata, s.metadata_extensions),
    CASE WHEN s.payload_extensions <> '[]'
      THEN format('left((%s)::text, -1), '',''', pgstream.object_sql(NULL, s.payload_extensions))
      ELSE '''{''' END,
    pgstream.row_sql(s, 'new', false),
    pgstream.row_sql(s, 'old', false),
    (SELECT string_agg(
        format('%s.%I', CASE s.operation WHEN 'DELETE' THEN 'old' ELSE 'new' END, attname), ', '
        ORDER BY attnum)
     FROM pg_attribute WHERE attrelid = target AND attnum IN (
       SELECT unnest(k.columns) FROM (
         SELECT (indkey::int2[])[0:indnkeyatts - 1] AS columns FROM pg_index
         WHERE indrelid = target AND (indisprimary OR indisreplident)
         ORDER BY indisprimary DESC LIMIT 1) k)),
    pgstream.row_sql(s, 'new', true),
    pgstream.row_sql(s, 'old', true))
$_$;
CREATE FUNCTION pgstream.entitle() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
DECLARE
  owner regrole := (pgstream.target(NEW)).relowner;
BEGIN
  IF NOT has_function_privilege(owner, 'pgstream.record()', 'EXECUTE') THEN
    EXECUTE format('GRANT EXECUTE ON FUNCTION pgstream.record() TO %s', owner);
  END IF;
  RETURN NULL;
END $$;
CREATE FUNCTION pgstream.expire(stream bigint, most integer) RETURNS bigint
    LANGUAGE sql
    SET enable_seqscan TO 'off'
    AS $$
  WITH expired AS (
    DELETE FROM pgstream.commits WHERE stream_id = stream AND position = ANY (ARRAY(
      SELECT position FROM pgstream.commits WHERE stream_id = stream AND position < (
        SELECT min(least(confirmed, (extract(epoch FROM now() - retention) * 1e6)::bigint))
        FROM pgstream.readers WHERE stream_id = stream)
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
CREATE FUNCTION pgstream.last_position(stream bigint) RETURNS bigint
    LANGUAGE sql
    AS $$
  SELECT greatest(position, (extract(epoch FROM clock_timestamp()) * 1e6)::bigint)
  FROM pgstream.streams WHERE id = stream FOR UPDATE
$$;
CREATE FUNCTION pgstream.maintain() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
  IF TG_OP = 'TRUNCATE' THEN
    PERFORM pgstream.detach(id) FROM pgstream.subscriptions;
  ELSIF TG_OP <> 'INSERT' THEN
    PERFORM pgstream.detach(OLD.id);
  END IF;
  IF TG_OP IN ('INSERT', 'UPDATE') THEN
    PERFORM pgstream.attach(NEW, concat(
      (SELECT string_agg(quote_ident(name) || ', ', '') FROM unnest(current_schemas(false)) name
       WHERE NOT starts_with(name, 'pg_temp')), 'pg_temp'));
  END IF;
  RETURN NULL;
END $$;
CREATE FUNCTION pgstream.object_sql(base jsonb, extensions jsonb, depth integer DEFAULT 1) RETURNS text
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
BEGIN
  RETURN coalesce(nullif(concat_ws(' || ',
    CASE WHEN jsonb_typeof(base) = 'object' THEN format('%L::pg_catalog.jsonb', base) END,
    (SELECT string_agg(format(E'jsonb_build_object(%L, (%s\n))', name,
        CASE WHEN is_leaf THEN below -> 0 ->> 'expression'
             ELSE pgstream.object_sql(base -> name, below, depth + 1) END), ' || ')
     FROM (
       SELECT split_part(e ->> 'json_path', '.', depth) AS name, jsonb_agg(e) AS below,
         bool_and(split_part(e ->> 'json_path', '.', depth + 1) = '') AS is_leaf
       FROM jsonb_array_elements(extensions) e GROUP BY 1) members)), ''), '''{}''');
END $$;
CREATE FUNCTION pgstream.pgstream_866a6bb3c6674e05a52de7f1ab9495cb() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
    DECLARE
      pgstream_error pg_catalog.json;
      pgstream_key pg_catalog.int8 := 1824430329;
      pgstream_draft pg_catalog.text;
    BEGIN
      BEGIN
        IF (true
        ) THEN
          pgstream_draft := pg_catalog.concat('{}', ',', '{', '"new":', pg_catalog.to_json(new), ',"old":', 'null');
          pgstream_key := pg_catalog.hash_record_extended(ROW(new.id), 1824430329);
        END IF;
      EXCEPTION WHEN OTHERS OR assert_failure THEN
        -- If only the key has failed, the whole table's stands in for it.
        IF pgstream_draft IS NULL THEN
          pgstream_error := pg_catalog.to_json(SQLERRM);
          BEGIN
            pgstream_draft := pg_catalog.concat('{},{"new":', pg_catalog.to_json(new), ',"old":', 'null');
          EXCEPTION WHEN OTHERS OR assert_failure THEN
            pgstream_draft := '{},{"new":null,"old":null';
          END;
        END IF;
      END;
      -- Always set, since the writer may have put something there.
      pgstream_draft := pg_catalog.set_config('pgstream.draft',
        CASE WHEN pgstream_draft IS NULL THEN '' ELSE pg_catalog.concat(
          '[', coalesce(pgstream_error, 'null'), ',', pgstream_key, ',', pgstream_draft) END, true);
      RETURN NULL;
    END $$;
CREATE FUNCTION pgstream.pgstream_a86133747a1843cdb8ebe08ae855506b() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
    DECLARE
      pgstream_error pg_catalog.json;
      pgstream_key pg_catalog.int8 := 1223398749;
      pgstream_draft pg_catalog.text;
    BEGIN
      BEGIN
        IF (true
        ) THEN
          pgstream_draft := pg_catalog.concat('{}', ',', '{', '"new":', pg_catalog.to_json(new), ',"old":', 'null');
          pgstream_key := pg_catalog.hash_record_extended(ROW(new.id), 1223398749);
        END IF;
      EXCEPTION WHEN OTHERS OR assert_failure THEN
        -- If only the key has failed, the whole table's stands in for it.
        IF pgstream_draft IS NULL THEN
          pgstream_error := pg_catalog.to_json(SQLERRM);
          BEGIN
            pgstream_draft := pg_catalog.concat('{},{"new":', pg_catalog.to_json(new), ',"old":', 'null');
          EXCEPTION WHEN OTHERS OR assert_failure THEN
            pgstream_draft := '{},{"new":null,"old":null';
          END;
        END IF;
      END;
      -- Always set, since the writer may have put something there.
      pgstream_draft := pg_catalog.set_config('pgstream.draft',
        CASE WHEN pgstream_draft IS NULL THEN '' ELSE pg_catalog.concat(
          '[', coalesce(pgstream_error, 'null'), ',', pgstream_key, ',', pgstream_draft) END, true);
      RETURN NULL;
    END $$;
CREATE FUNCTION pgstream.record() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    AS $$
DECLARE
  -- [error, row key, metadata, {payload, without its end
  draft pg_catalog.text := pg_catalog.current_setting('pgstream.draft', true);
  stamp pg_catalog.text;
  event pg_catalog.jsonb;
BEGIN
  IF coalesce(draft, '') OPERATOR(pg_catalog.=) '' THEN
    RETURN NULL;
  END IF;
  -- The draft has columns that the writer may not be allowed to read.
  stamp := pg_catalog.set_config('pgstream.draft', '', true);
  stamp := pg_catalog.concat(
    ',"tg_name":', pg_catalog.to_json(TG_ARGV[1]), ',"tg_op":"', TG_OP,
    '","tg_table_name":', pg_catalog.to_json(TG_TABLE_NAME),
    ',"tg_table_schema":', pg_catalog.to_json(TG_TABLE_SCHEMA),
    ',"timestamp":', (pg_catalog.date_part('epoch', pg_catalog.clock_timestamp())
      OPERATOR(pg_catalog.*) 1000::pg_catalog.float8)::pg_catalog.int8, '}]');
  BEGIN
    event := pg_catalog.concat(draft, stamp)::pg_catalog.jsonb;
  EXCEPTION WHEN OTHERS THEN
    -- A json column may hold what jsonb refuses.
    event := pg_catalog.concat(
      '[', pg_catalog.to_json(SQLERRM), ',0,{},{"new":null,"old":null', stamp)::pg_catalog.jsonb;
  END;
  INSERT INTO pgstream.events (stream_id, error, row_key, metadata, payload)
  VALUES (
    TG_ARGV[0]::pg_catalog.int8,
    pg_catalog.jsonb_array_element_text(event, 0),
    pg_catalog.jsonb_array_element(event, 1)::pg_catalog.int8,
    pg_catalog.jsonb_array_element(event, 2),
    pg_catalog.jsonb_array_element(event, 3));
  RETURN NULL;
END $$;
CREATE FUNCTION pgstream.row_sql(s pgstream.subscriptions, variable text, lenient boolean) RETURNS text
    LANGUAGE sql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
  SELECT CASE
    WHEN s.operation = CASE variable WHEN 'new' THEN 'DELETE' ELSE 'INSERT' END THEN '''null'''
    WHEN s.column_names IS NULL THEN format('pg_catalog.to_json(%s)', variable)
    WHEN lenient THEN format(
      'coalesce((SELECT json_object_agg(key, value) FROM json_each(to_json(%s))'
      ' WHERE key = ANY (%L)), ''{}'')', variable, s.column_names)
    ELSE concat('''{'' || ', (
      SELECT string_agg(
        format('%L || coalesce(to_json(%s.%I)::text, ''null'') || ', to_json(name)::text || ':', variable, name),
        ''','' || ')
      FROM unnest(s.column_names) name), '''}''')
  END
$$;
CREATE FUNCTION pgstream.sweep(stream bigint) RETURNS void
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    AS $$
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
CREATE FUNCTION pgstream.target(s pgstream.subscriptions) RETURNS pg_class
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
DECLARE
  target pg_class;
BEGIN
  SELECT c.* INTO target FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
  WHERE n.nspname = s.schema_name AND c.relname = s.table_name AND c.relkind IN ('r', 'p')
    AND c.relpersistence <> 't' AND n.nspname NOT IN ('pgstream', 'pgreflex', 'pg_catalog');
  IF NOT FOUND THEN
    RAISE undefined_table USING MESSAGE = format(
      'subscription %s: there is no table %I.%I to subscribe to', s.key, s.schema_name, s.table_name);
  END IF;
  RETURN target;
END $$;
CREATE TABLE pgreflex.backfills (
    lineage uuid NOT NULL,
    table_key bigint NOT NULL,
    since pgreflex."position" NOT NULL
);
CREATE TABLE pgreflex.backlog (
    lineage uuid NOT NULL,
    first pgreflex."position" NOT NULL,
    next pgreflex."position" NOT NULL,
    events integer NOT NULL,
    micros bigint NOT NULL,
    data bytea NOT NULL
);
ALTER TABLE ONLY pgreflex.backlog ALTER COLUMN data SET STORAGE EXTERNAL;
CREATE TABLE pgreflex.dead_letters (
    id bigint NOT NULL,
    source text NOT NULL,
    owner text NOT NULL,
    "position" pgreflex."position" NOT NULL,
    key bigint NOT NULL,
    old_key bigint NOT NULL,
    table_key bigint NOT NULL,
    state text NOT NULL,
    reason text NOT NULL,
    event bytea NOT NULL,
    parked_at timestamp with time zone DEFAULT now() NOT NULL,
    reported boolean NOT NULL,
    flooded boolean DEFAULT false NOT NULL,
    replay boolean DEFAULT false NOT NULL,
    ticket bigint
);
ALTER TABLE pgreflex.dead_letters ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME pgreflex.dead_letters_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE pgreflex.definitions (
    id text NOT NULL,
    number bigint NOT NULL,
    config text NOT NULL,
    category text NOT NULL,
    shown text NOT NULL,
    sealed text
);
ALTER TABLE pgreflex.definitions ALTER COLUMN number ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME pgreflex.definitions_number_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE pgreflex.marks (
    lineage uuid NOT NULL,
    scope text NOT NULL,
    "position" pgreflex."position" NOT NULL
);
CREATE TABLE pgreflex.migrations (
    version integer NOT NULL
);
CREATE TABLE pgreflex.pauses (
    source text NOT NULL,
    id text NOT NULL
);
CREATE TABLE pgreflex.queries (
    source text NOT NULL,
    id text NOT NULL,
    feed_number bigint NOT NULL,
    definition text NOT NULL,
    floor pgreflex."position" NOT NULL,
    ceiling pgreflex."position"
);
CREATE TABLE pgreflex.query_chunks (
    source text NOT NULL,
    query text NOT NULL,
    number bigint NOT NULL,
    data bytea NOT NULL
);
ALTER TABLE ONLY pgreflex.query_chunks ALTER COLUMN data SET STORAGE EXTERNAL;
CREATE TABLE pgreflex.reactions (
    source text NOT NULL,
    id text NOT NULL,
    lineage uuid DEFAULT gen_random_uuid() NOT NULL,
    feeds text DEFAULT ''::text NOT NULL,
    afresh boolean DEFAULT false NOT NULL,
    nudges bigint DEFAULT 0 NOT NULL
);
CREATE TABLE pgreflex.sources (
    id text NOT NULL,
    lineage uuid DEFAULT gen_random_uuid() NOT NULL,
    epoch bigint NOT NULL,
    "position" pgreflex."position",
    memo text,
    last_feed_number bigint DEFAULT 0 NOT NULL,
    resync boolean DEFAULT false NOT NULL,
    keeper text
);
CREATE UNLOGGED TABLE pgreflex.status (
    source text NOT NULL,
    kind text NOT NULL,
    id text NOT NULL,
    state text NOT NULL,
    behind_since bigint NOT NULL,
    detail text NOT NULL,
    last_error text NOT NULL
);
CREATE TABLE pgreflex.turns (
    source text NOT NULL,
    number bigint NOT NULL,
    member integer NOT NULL,
    until pgreflex."position" NOT NULL
);
CREATE TABLE pgstream.commits (
    stream_id bigint NOT NULL,
    "position" bigint NOT NULL,
    xid xid8 NOT NULL,
    created_at timestamp with time zone NOT NULL,
    first_seq bigint NOT NULL,
    committed_at timestamp with time zone NOT NULL
);
CREATE TABLE pgstream.events (
    id uuid DEFAULT gen_random_uuid() NOT NULL,
    payload jsonb NOT NULL,
    metadata jsonb,
    stream_id bigint NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    error text,
    row_key bigint,
    xid xid8 DEFAULT pg_current_xact_id() NOT NULL,
    seq bigint NOT NULL,
    CONSTRAINT events_metadata_check CHECK ((jsonb_typeof(metadata) = 'object'::text))
);
ALTER TABLE pgstream.events ALTER COLUMN seq ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME pgstream.events_seq_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE pgstream.readers (
    stream_id bigint NOT NULL,
    source text NOT NULL,
    token uuid DEFAULT gen_random_uuid() NOT NULL,
    confirmed bigint NOT NULL,
    retention interval NOT NULL,
    lsn pg_lsn,
    publication text
);
CREATE TABLE pgstream.streams (
    id bigint NOT NULL,
    "position" bigint DEFAULT 0 NOT NULL,
    swept pg_snapshot DEFAULT '1:1:'::pg_snapshot NOT NULL,
    system_id bigint
);
CREATE TABLE public.customers (
    id integer NOT NULL,
    name text
);
CREATE TABLE public.orders (
    id integer NOT NULL,
    customer integer,
    total numeric,
    status text,
    days integer DEFAULT 1
);
CREATE TABLE public.refunds (
    id integer NOT NULL,
    total numeric
);
INSERT INTO pgreflex.backfills VALUES
	('9507105f-edb2-4ea3-b134-25991b6197db', -5304901778059249476, '0000000067769185-0000000001830798-0000000000000000'),
	('9507105f-edb2-4ea3-b134-25991b6197db', -8369170453346809128, '0000000067769185-0000000001830798-0000000000000000');
INSERT INTO pgreflex.backlog VALUES
	('e4e36fa1-2b56-4bb6-bc3c-54437b786b73', '0000000067769185-0000000001857b48-0000000000000000', '0000000067769185-0000000001859558-0000000000000002', 4, 1735823754049816, '\x01000b0000000473686f7000000000677691850000000001857b4800062ab8f640b9180000000473686f70000000067075626c6963000000066f7264657273000500000002696400000007696e746567657200000007494e544547455200000000000008637573746f6d657200000007696e746567657200000007494e544547455200000000000005746f74616c000000076e756d65726963000000074e554d455249430000000000000673746174757300000004746578740000000454455854000000000000046461797300000007696e746567657200000007494e54454745520000000001000000490000000000000000000574000000013374000000013174000000023133740000000470616964740000000131090000000473686f700000000067769185000000000185850800062ab8f643caf500000000550000000000000000000574000000013374000000013174000000023134740000000470616964740000000131090000000473686f700000000067769185000000000185955800062ab8f6463152000000004900000000000000000005740000000134740000000132740000000234307400000006756e706169647400000001310800000000490000000000000001000574000000013574000000013374000000023530740000000470616964740000000131'),
	('451dfd44-fa74-46a8-b7c5-e2a2075e10e5', '0000000067769185-0000000001857b48-0000000000000000', '0000000067769185-0000000001859558-0000000000000002', 4, 1735823754049816, '\x01000b0000000473686f7000000000677691850000000001857b4800062ab8f640b9180000000473686f70000000067075626c6963000000066f7264657273000500000002696400000007696e746567657200000007494e544547455200000000000008637573746f6d657200000007696e746567657200000007494e544547455200000000000005746f74616c000000076e756d65726963000000074e554d455249430000000000000673746174757300000004746578740000000454455854000000000000046461797300000007696e746567657200000007494e54454745520000000001000000490000000000000000000574000000013374000000013174000000023133740000000470616964740000000131090000000473686f700000000067769185000000000185850800062ab8f643caf500000000550000000000000000000574000000013374000000013174000000023134740000000470616964740000000131090000000473686f700000000067769185000000000185955800062ab8f6463152000000004900000000000000000005740000000134740000000132740000000234307400000006756e706169647400000001310800000000490000000000000001000574000000013574000000013374000000023530740000000470616964740000000131');
INSERT INTO pgreflex.dead_letters OVERRIDING SYSTEM VALUE VALUES
	(1, 'shop', 'picky', '0000000067769185-0000000001857b48-0000000000000000', -614525675185968743, -614525675185968743, -8369170453346809128, 'FAILED', 'refusing 13 (SQLSTATE P0001).', '\x01000b0000000473686f7000000000677691850000000001857b4800062ab8f640b9180000000473686f70000000067075626c6963000000066f7264657273000500000002696400000007696e746567657200000007494e544547455200000000000008637573746f6d657200000007696e746567657200000007494e544547455200000000000005746f74616c000000076e756d65726963000000074e554d455249430000000000000673746174757300000004746578740000000454455854000000000000046461797300000007696e746567657200000007494e54454745520000000001000000490000000000000000000574000000013374000000013174000000023133740000000470616964740000000131', '2025-01-02 13:15:54.396803+00', false, false, false, NULL),
	(2, 'shop', 'picky', '0000000067769185-0000000001858508-0000000000000000', -614525675185968743, -614525675185968743, -8369170453346809128, 'WAITING', 'An earlier event of its key is a dead letter.', '\x01000b0000000473686f700000000067769185000000000185850800062ab8f643caf50000000473686f70000000067075626c6963000000066f7264657273000500000002696400000007696e746567657200000007494e544547455200000000000008637573746f6d657200000007696e746567657200000007494e544547455200000000000005746f74616c000000076e756d65726963000000074e554d455249430000000000000673746174757300000004746578740000000454455854000000000000046461797300000007696e746567657200000007494e54454745520000000001000000550000000000000000000574000000013374000000013174000000023134740000000470616964740000000131', '2025-01-02 13:15:54.503672+00', true, false, false, NULL);
INSERT INTO pgreflex.definitions OVERRIDING SYSTEM VALUE VALUES
	('sealed', 1, 'upgrade', 'REACTION', '{"kind":"storedproc-postgres","sources":["shop"],"dsn":"${PGREFLEX_SHARED_REPORT}","user":"upgrade_writer","password":"********","routes":{"shop.orders":{"added":"CALL record(''sealed'', {{param after.id}}, {{param after.total}})"}}}', 'NFCSJoKLjhEabcNnPmk4tbf4A9zacnDyoxQhL4FDjd1FUxdfsTpQBwiufxYfDbT74pyDHssmdgid8eyXadltB+FtSMlYNGp3J98utAtqMQN5TPDPxFlnOBFfZ+31dsbNnDWPBtHK0uwI2uA7KGAxnwva23bw4/sSoqjfOdxUZUa/dbGj2zBEj0Rb1sM/ia9MBespJ/KfpC411ipUO75A69Xn4FB+aagzLQkVfss0kP8lAoJv5MD7gzIiFwW82KwcGuLXQKr+B4NXXRDE2sKJ4ITjuFSCXuKSNjMhzXEqZAD7cYhxFv1sV30ai+UJoSSBMiqrmyl9I739e/uaaPtsHkkpedVd3rS8Ts4=');
INSERT INTO pgreflex.marks VALUES
	('63cd11b5-6bfa-4625-80d4-c52d270cb09a', '0/1', '0000000067769185-0000000001855620-0000020000000001'),
	('e4e36fa1-2b56-4bb6-bc3c-54437b786b73', '0/1', '0000000067769185-0000000001855620-0000000000000001'),
	('451dfd44-fa74-46a8-b7c5-e2a2075e10e5', '0/1', '0000000067769185-0000000001855620-0000000000000001'),
	('017ab89f-e1cc-47cb-9ab0-9c37f2bba332', '0/1', '0000000000000000-00062ab8f646502f-0000000000000002'),
	('cc1d9260-5c7b-4d02-a976-011d4e07dce1', '0/1', '0000000067769185-0000000001859558-0000010000000002'),
	('9507105f-edb2-4ea3-b134-25991b6197db', 'table -8369170453346809128', '0000000067769185-0000000001834038-0000000000000000'),
	('9507105f-edb2-4ea3-b134-25991b6197db', '0/1', '0000000067769185-0000000001859558-0000000000000002'),
	('9507105f-edb2-4ea3-b134-25991b6197db', 'table -5304901778059249476', '0000000067769185-0000000001834038-0000000000000000'),
	('570db1e3-8971-4b01-8751-a8d2c4874a50', '0/1', '0000000067769185-0000000001859558-0000000000000002'),
	('909aa2ce-fa44-4f49-bcd3-70a1ae6ea96b', '0/1', '0000000067769185-0000000001859558-0000000000000002');
INSERT INTO pgreflex.migrations VALUES
	(1);
INSERT INTO pgreflex.pauses VALUES
	('shop', 'paused');
INSERT INTO pgreflex.queries VALUES
	('shop', 'spend', 1, '{"version":1,"secret":"40704f2a-50f9-4fb6-bc73-55120d62457f","text":"MATCH (o:orders)-[:PLACED_BY]->(c:customers) RETURN c.name AS name, sum(o.total) AS total","sources":["shop"],"joins":[{"id":"PLACED_BY","keys":[{"label":"orders","property":"customer"},{"label":"customers","property":"id"}]}],"enableBootstrap":true,"tables":[{"feed":"shop","schema":"public","name":"customers","columns":[{"name":"id","type":{"name":"integer","kind":"INTEGER","element":null,"fields":[]}},{"name":"name","type":{"name":"text","kind":"TEXT","element":null,"fields":[]}}],"key":[0],"wholeOldRow":false},{"feed":"shop","schema":"public","name":"orders","columns":[{"name":"id","type":{"name":"integer","kind":"INTEGER","element":null,"fields":[]}},{"name":"customer","type":{"name":"integer","kind":"INTEGER","element":null,"fields":[]}},{"name":"total","type":{"name":"numeric","kind":"NUMERIC","element":null,"fields":[]}},{"name":"status","type":{"name":"text","kind":"TEXT","element":null,"fields":[]}},{"name":"days","type":{"name":"integer","kind":"INTEGER","element":null,"fields":[]}}],"key":[0],"wholeOldRow":false}],"keys":[]}', '0000000067769185-0000000001830798-0000000000000000', NULL),
	('shop', 'overdue', 2, '{"version":1,"secret":"d57ba649-ebae-4a54-af27-8e83be001942","text":"MATCH (o:orders) WHERE drasi.trueFor(o.status = ''unpaid'', duration({days: o.days})) RETURN o.id AS id","sources":["shop"],"joins":[],"enableBootstrap":true,"tables":[{"feed":"shop","schema":"public","name":"orders","columns":[{"name":"id","type":{"name":"integer","kind":"INTEGER","element":null,"fields":[]}},{"name":"customer","type":{"name":"integer","kind":"INTEGER","element":null,"fields":[]}},{"name":"total","type":{"name":"numeric","kind":"NUMERIC","element":null,"fields":[]}},{"name":"status","type":{"name":"text","kind":"TEXT","element":null,"fields":[]}},{"name":"days","type":{"name":"integer","kind":"INTEGER","element":null,"fields":[]}}],"key":[0],"wholeOldRow":false}],"keys":[]}', '0000000067769185-0000000001830798-0000000000000000', NULL);
INSERT INTO pgreflex.query_chunks VALUES
	('shop', 'spend', 0, '\x010416ffbf4adbe4eb8c6b69a1b81f67f2cc5f013103416e6e04196b46cd910d1ad3f81fc41c41de32bf81013206426ac3b6726e04157f9883d0ae3b48f9898ed3ec974e16000133024379081ac58ca28c61ced60dfcbdd7fbe48464ba013101310531302e3530'),
	('shop', 'overdue', 0, '\x010021000000000000000000000000000000001031373335383233373439383334323233'),
	('shop', 'spend', 1, '\x0108173114254189fe1d9ab2e03c1e5ac457dc01320132023230'),
	('shop', 'overdue', 1, '\x01081be8a686b2e1602d6ec4d63b85802c44d9013206756e7061696401300421c9bf226930f2c1af3e86911a9832f40d10313733353832333735333136313831390021000000000000000000000000000000001031373335383233373533313631383139'),
	('shop', 'spend', 2, '\x0108174565db812b1e929b1caaf3c913dfae5b0133013102313308174565db812b1e929b1caaf3c913dfae5b013301310231340817f9838df2478e3230de28142d33d34c0401340132023430081700e22518348bc75b5ef45f763836cb8001350133023530'),
	('shop', 'overdue', 2, '\x01081b7ac18002068f052faefb62cc7b2949ae013406756e706169640131042184aa6e95c1e0b2b9d68e7e5e542da3f110313733353832333735343430383237340021000000000000000000000000000000001031373335383233373534343038323734');
INSERT INTO pgreflex.reactions VALUES
	('outbox', 'sent', '017ab89f-e1cc-47cb-9ab0-9c37f2bba332', 'outbox', false, 0),
	('shop', 'kept', 'cc1d9260-5c7b-4d02-a976-011d4e07dce1', 'spend', false, 0),
	('shop', 'mirror', '9507105f-edb2-4ea3-b134-25991b6197db', 'shop', false, 0),
	('shop', 'alerts', '63cd11b5-6bfa-4625-80d4-c52d270cb09a', 'overdue', false, 0),
	('shop', 'picky', '570db1e3-8971-4b01-8751-a8d2c4874a50', 'shop', false, 0),
	('shop', 'paused', 'e4e36fa1-2b56-4bb6-bc3c-54437b786b73', 'shop', false, 0),
	('shop', 'torn', '451dfd44-fa74-46a8-b7c5-e2a2075e10e5', 'shop', false, 0),
	('shop', 'sealed', '909aa2ce-fa44-4f49-bcd3-70a1ae6ea96b', 'shop', false, 0);
INSERT INTO pgreflex.sources VALUES
	('outbox', '701ea287-d74d-4698-9c99-7a01e8703e5a', 1735823748051, '0000000000000000-00062ab8f6465030-0000000000000000', 'f1f75d8d-c18a-4e10-bd86-a55bf3b54388', 0, false, 'shop'),
	('shop', 'fc567aaa-7363-43d3-aeaf-25b9935169f5', 1735823751938, '0000000067769185-0000000001860e70-0000000000000000', '{"version":1,"systemId":"7455306189289527616","timeline":1,"database":"upgrade_shop","slot":"pgreflex_upgrade_shop_shop","madeSlot":true,"publications":{"pgreflex_shop":"16652 insert, update, delete, truncate t {}","pgreflex_shop_inserts":"16653 insert, truncate t {}"},"scope":"d525a9bb438295f1","tables":[{"name":{"schema":"public","name":"customers"},"oid":16387,"member":16654,"updates":true,"scope":"99e93402b131aaf3","partitions":[],"files":[]},{"name":{"schema":"public","name":"orders"},"oid":16394,"member":16655,"updates":true,"scope":"99e93402b131aaf3","partitions":[],"files":[]}]}', 4, false, 'shop');
INSERT INTO pgreflex.status VALUES
	('outbox', 'source', 'outbox', 'running', 0, '', ''),
	('outbox', 'reaction', 'sent', 'running', 0, '', ''),
	('shop', 'source', 'shop', 'running', 0, '', ''),
	('shop', 'query', 'spend', 'running', 0, '8 rows, 91 kB', ''),
	('shop', 'query', 'overdue', 'running', 0, '2 rows, 90 kB', ''),
	('shop', 'reaction', 'kept', 'running', 0, '', ''),
	('shop', 'reaction', 'mirror', 'running', 0, '', ''),
	('shop', 'reaction', 'alerts', 'running', 0, '', ''),
	('shop', 'reaction', 'picky', 'running', 0, '', 'event shop:67769185:0/1857B48:0 of public.orders is a dead letter: refusing 13 (SQLSTATE P0001).'),
	('shop', 'reaction', 'paused', 'paused', 1735823754049816, '', ''),
	('shop', 'reaction', 'torn', 'paused', 1735823754049816, '', ''),
	('shop', 'reaction', 'sealed', 'running', 0, '', '');
INSERT INTO pgstream.commits VALUES
	(1, 1735823753217914, '801', '2025-01-02 13:15:53.153484+00', 1, '2025-01-02 13:15:53.161819+00'),
	(1, 1735823754076217, '825', '2025-01-02 13:15:54.046969+00', 2, '2025-01-02 13:15:54.049816+00'),
	(1, 1735823754416175, '845', '2025-01-02 13:15:54.405534+00', 3, '2025-01-02 13:15:54.408274+00');
INSERT INTO pgstream.events OVERRIDING SYSTEM VALUE VALUES
	('ec3e9c48-8006-413c-a0ba-3f643c30a0fc', '{"new": {"id": 2, "days": 0, "total": 20, "status": "unpaid", "customer": 2}, "old": null, "tg_op": "INSERT", "tg_name": "new-order", "timestamp": 1735823753156, "tg_table_name": "orders", "tg_table_schema": "public"}', '{}', 1, '2025-01-02 13:15:53.153484+00', NULL, 4543124373913344403, '801', 1),
	('09fa7db2-4fad-4eee-87ec-953e4668ccee', '{"new": {"id": 3, "days": 1, "total": 13, "status": "paid", "customer": 1}, "old": null, "tg_op": "INSERT", "tg_name": "new-order", "timestamp": 1735823754049, "tg_table_name": "orders", "tg_table_schema": "public"}', '{}', 1, '2025-01-02 13:15:54.046969+00', NULL, 8914391514669927170, '825', 2),
	('e3cfdcfd-4363-4c5c-8238-86fef26a0b3a', '{"new": {"id": 4, "days": 1, "total": 40, "status": "unpaid", "customer": 2}, "old": null, "tg_op": "INSERT", "tg_name": "new-order", "timestamp": 1735823754408, "tg_table_name": "orders", "tg_table_schema": "public"}', '{}', 1, '2025-01-02 13:15:54.405534+00', NULL, -2603036449061301728, '845', 3),
	('e7edf875-13cb-4aee-9ba0-f4ca894a80b9', '{"new": {"id": 5, "days": 1, "total": 50, "status": "paid", "customer": 3}, "old": null, "tg_op": "INSERT", "tg_name": "new-order", "timestamp": 1735823754408, "tg_table_name": "orders", "tg_table_schema": "public"}', '{}', 1, '2025-01-02 13:15:54.405534+00', NULL, -840621910123707076, '845', 4),
	('e8e86bec-a02c-4367-affc-842d403e1dbc', '{"new": {"id": 101, "total": 1}, "old": null, "tg_op": "INSERT", "tg_name": "new-refund", "timestamp": 1735823762078, "tg_table_name": "refunds", "tg_table_schema": "public"}', '{}', 1, '2025-01-02 13:16:02.070831+00', NULL, -3880995256589821898, '878', 5),
	('7b0e090f-ca07-4640-a733-0041208dc6e2', '{"new": {"id": 102, "total": 2}, "old": null, "tg_op": "INSERT", "tg_name": "new-refund", "timestamp": 1735823762187, "tg_table_name": "refunds", "tg_table_schema": "public"}', '{}', 1, '2025-01-02 13:16:02.184126+00', NULL, -4465079282005258640, '879', 6);
INSERT INTO pgstream.readers VALUES
	(1, 'outbox', 'f1f75d8d-c18a-4e10-bd86-a55bf3b54388', 1735823754416176, '7 days', '0/1860E70', '16642 746 16643');
INSERT INTO pgstream.streams VALUES
	(1, 1735823754482633, '747:747:', 7455306189289527616);
INSERT INTO pgstream.subscriptions VALUES
	('866a6bb3-c667-4e05-a52d-e7f1ab9495cb', 'new-order', 1, 'INSERT', 'public', 'orders', NULL, NULL, NULL, '[]', '[]'),
	('a8613374-7a18-43cd-b8eb-e08ae855506b', 'new-refund', 1, 'INSERT', 'public', 'refunds', NULL, NULL, NULL, '[]', '[]');
INSERT INTO public.customers VALUES
	(1, 'Ann'),
	(2, 'Björn'),
	(3, 'Cy');
INSERT INTO public.orders VALUES
	(1, 1, 10.50, 'paid', 1),
	(2, 2, 20, 'unpaid', 0),
	(3, 1, 14, 'paid', 1),
	(4, 2, 40, 'unpaid', 1),
	(5, 3, 50, 'paid', 1);
INSERT INTO public.refunds VALUES
	(101, 1),
	(102, 2);
SELECT pg_catalog.setval('pgreflex.dead_letters_id_seq', 2, true);
SELECT pg_catalog.setval('pgreflex.definitions_number_seq', 1, true);
SELECT pg_catalog.setval('pgstream.events_seq_seq', 6, true);
ALTER TABLE ONLY pgreflex.backfills
    ADD CONSTRAINT backfills_pkey PRIMARY KEY (lineage, table_key);
ALTER TABLE ONLY pgreflex.backlog
    ADD CONSTRAINT backlog_pkey PRIMARY KEY (lineage, next);
ALTER TABLE ONLY pgreflex.dead_letters
    ADD CONSTRAINT dead_letters_pkey PRIMARY KEY (id);
ALTER TABLE ONLY pgreflex.dead_letters
    ADD CONSTRAINT dead_letters_source_owner_position_key_key UNIQUE (source, owner, "position", key);
ALTER TABLE ONLY pgreflex.definitions
    ADD CONSTRAINT definitions_pkey PRIMARY KEY (id);
ALTER TABLE ONLY pgreflex.marks
    ADD CONSTRAINT marks_pkey PRIMARY KEY (lineage, scope);
ALTER TABLE ONLY pgreflex.migrations
    ADD CONSTRAINT migrations_pkey PRIMARY KEY (version);
ALTER TABLE ONLY pgreflex.pauses
    ADD CONSTRAINT pauses_pkey PRIMARY KEY (source, id);
ALTER TABLE ONLY pgreflex.queries
    ADD CONSTRAINT queries_pkey PRIMARY KEY (source, id);
ALTER TABLE ONLY pgreflex.query_chunks
    ADD CONSTRAINT query_chunks_pkey PRIMARY KEY (source, query, number);
ALTER TABLE ONLY pgreflex.reactions
    ADD CONSTRAINT reactions_lineage_key UNIQUE (lineage);
ALTER TABLE ONLY pgreflex.reactions
    ADD CONSTRAINT reactions_pkey PRIMARY KEY (source, id);
ALTER TABLE ONLY pgreflex.sources
    ADD CONSTRAINT sources_pkey PRIMARY KEY (id);
ALTER TABLE ONLY pgreflex.status
    ADD CONSTRAINT status_pkey PRIMARY KEY (source, kind, id);
ALTER TABLE ONLY pgreflex.turns
    ADD CONSTRAINT turns_pkey PRIMARY KEY (source, number);
ALTER TABLE ONLY pgstream.commits
    ADD CONSTRAINT commits_pkey PRIMARY KEY (stream_id, "position");
ALTER TABLE ONLY pgstream.commits
    ADD CONSTRAINT commits_xid_created_at_stream_id_key UNIQUE (xid, created_at, stream_id);
ALTER TABLE ONLY pgstream.events
    ADD CONSTRAINT events_pkey PRIMARY KEY (xid, seq);
ALTER TABLE ONLY pgstream.readers
    ADD CONSTRAINT readers_pkey PRIMARY KEY (stream_id, source);
ALTER TABLE ONLY pgstream.streams
    ADD CONSTRAINT streams_pkey PRIMARY KEY (id);
ALTER TABLE ONLY pgstream.subscriptions
    ADD CONSTRAINT subscriptions_pkey PRIMARY KEY (id);
ALTER TABLE ONLY pgstream.subscriptions
    ADD CONSTRAINT subscriptions_stream_id_key_schema_name_table_name_operatio_key UNIQUE (stream_id, key, schema_name, table_name, operation);
ALTER TABLE ONLY public.customers
    ADD CONSTRAINT customers_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.orders
    ADD CONSTRAINT orders_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.refunds
    ADD CONSTRAINT refunds_pkey PRIMARY KEY (id);
CREATE INDEX dead_letters_source_id_idx ON pgreflex.dead_letters USING btree (source, id) WHERE (NOT reported);
CREATE INDEX dead_letters_source_owner_id_idx ON pgreflex.dead_letters USING btree (source, owner, id);
CREATE TRIGGER entitle AFTER INSERT OR UPDATE ON pgstream.subscriptions FOR EACH ROW EXECUTE FUNCTION pgstream.entitle();
CREATE TRIGGER maintain AFTER INSERT OR DELETE OR UPDATE ON pgstream.subscriptions FOR EACH ROW EXECUTE FUNCTION pgstream.maintain();
CREATE TRIGGER maintain_truncate BEFORE TRUNCATE ON pgstream.subscriptions FOR EACH STATEMENT EXECUTE FUNCTION pgstream.maintain();
CREATE TRIGGER pgstream_866a6bb3c6674e05a52de7f1ab9495cb_1 AFTER INSERT ON public.orders FOR EACH ROW EXECUTE FUNCTION pgstream.pgstream_866a6bb3c6674e05a52de7f1ab9495cb();
CREATE TRIGGER pgstream_866a6bb3c6674e05a52de7f1ab9495cb_2 AFTER INSERT ON public.orders FOR EACH ROW EXECUTE FUNCTION pgstream.record('1', 'new-order');
CREATE TRIGGER pgstream_a86133747a1843cdb8ebe08ae855506b_1 AFTER INSERT ON public.refunds FOR EACH ROW EXECUTE FUNCTION pgstream.pgstream_a86133747a1843cdb8ebe08ae855506b();
CREATE TRIGGER pgstream_a86133747a1843cdb8ebe08ae855506b_2 AFTER INSERT ON public.refunds FOR EACH ROW EXECUTE FUNCTION pgstream.record('1', 'new-refund');
ALTER TABLE ONLY pgreflex.backfills
    ADD CONSTRAINT backfills_lineage_fkey FOREIGN KEY (lineage) REFERENCES pgreflex.reactions(lineage) ON DELETE CASCADE;
ALTER TABLE ONLY pgreflex.backlog
    ADD CONSTRAINT backlog_lineage_fkey FOREIGN KEY (lineage) REFERENCES pgreflex.reactions(lineage) ON DELETE CASCADE;
ALTER TABLE ONLY pgreflex.dead_letters
    ADD CONSTRAINT dead_letters_source_fkey FOREIGN KEY (source) REFERENCES pgreflex.sources(id) ON DELETE CASCADE;
ALTER TABLE ONLY pgreflex.marks
    ADD CONSTRAINT marks_lineage_fkey FOREIGN KEY (lineage) REFERENCES pgreflex.reactions(lineage) ON DELETE CASCADE;
ALTER TABLE ONLY pgreflex.queries
    ADD CONSTRAINT queries_source_fkey FOREIGN KEY (source) REFERENCES pgreflex.sources(id) ON DELETE CASCADE;
ALTER TABLE ONLY pgreflex.query_chunks
    ADD CONSTRAINT query_chunks_source_query_fkey FOREIGN KEY (source, query) REFERENCES pgreflex.queries(source, id) ON DELETE CASCADE;
ALTER TABLE ONLY pgreflex.reactions
    ADD CONSTRAINT reactions_source_fkey FOREIGN KEY (source) REFERENCES pgreflex.sources(id) ON DELETE CASCADE;
ALTER TABLE ONLY pgreflex.turns
    ADD CONSTRAINT turns_source_fkey FOREIGN KEY (source) REFERENCES pgreflex.sources(id) ON DELETE CASCADE;
ALTER TABLE ONLY pgstream.readers
    ADD CONSTRAINT readers_stream_id_fkey FOREIGN KEY (stream_id) REFERENCES pgstream.streams(id);
CREATE PUBLICATION pgreflex_shop WITH (publish = 'insert, update, delete, truncate', publish_via_partition_root = true);
COMMENT ON PUBLICATION pgreflex_shop IS 'Kept by pgreflex for the source shop, scope d525a9bb438295f1';
CREATE PUBLICATION pgreflex_shop_inserts WITH (publish = 'insert, truncate', publish_via_partition_root = true);
COMMENT ON PUBLICATION pgreflex_shop_inserts IS 'Kept by pgreflex for the source shop, scope d525a9bb438295f1';
CREATE PUBLICATION pgstream_events WITH (publish = 'insert');
ALTER PUBLICATION pgstream_events ADD TABLE ONLY pgstream.events;
ALTER PUBLICATION pgreflex_shop ADD TABLE ONLY public.customers;
ALTER PUBLICATION pgreflex_shop ADD TABLE ONLY public.orders;
REVOKE USAGE ON SCHEMA public FROM PUBLIC;
GRANT ALL ON SCHEMA public TO PUBLIC;
REVOKE ALL ON FUNCTION pgstream.entitle() FROM PUBLIC;
REVOKE ALL ON FUNCTION pgstream.record() FROM PUBLIC;
CREATE EVENT TRIGGER pgreflex_shop_keeper ON ddl_command_end
         WHEN TAG IN ('CREATE TABLE', 'CREATE TABLE AS', 'SELECT INTO', 'ALTER TABLE', 'DROP INDEX', 'CREATE SCHEMA', 'ALTER SCHEMA', 'DROP TYPE', 'DROP DOMAIN', 'DROP EXTENSION')
   EXECUTE FUNCTION pgreflex.pgreflex_shop_keeper();
ALTER EVENT TRIGGER pgreflex_shop_keeper ENABLE ALWAYS;
