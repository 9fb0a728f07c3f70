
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
    AND (n.nspname = ANY (ARRAY[]::name[]) OR '{"public":{"items":{"columns":null,"filter":null,"uses":[],"clauses":""}}}'::jsonb -> n.nspname::text ? c.relname::text) AND (touched IS NULL OR c.oid = ANY (touched))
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
  jsonb_to_record(coalesce('{"public":{"items":{"columns":null,"filter":null,"uses":[],"clauses":""}}}'::jsonb -> n.nspname::text -> top.relname::text, '{}'))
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
                    WHERE obj_description(p.oid, 'pg_publication') = 'Kept by pgreflex for the source shop, scope 40ca2ad2bd340a42')
  ORDER BY clauses NULLS FIRST, oid
LOOP
  BEGIN EXECUTE change; EXCEPTION WHEN OTHERS THEN RAISE WARNING 'pgreflex could not update its publications: %', SQLERRM; END;
END LOOP;
EXCEPTION WHEN OTHERS THEN RAISE WARNING 'pgreflex could not update its publications: %', SQLERRM;
END$$;

CREATE FUNCTION pgreflex.pgreflex_shop_q_shop_stock_562a6fd8_keeper() RETURNS event_trigger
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
    SELECT oid, CASE WHEN flaw IS NULL THEN 'pgreflex_shop_q_shop_stock_562a6fd8' ELSE 'pgreflex_shop_q_shop_stock_562a6fd8_inserts' END::name AS pubname, clauses
    FROM (WITH RECURSIVE tree AS (
  SELECT c.oid AS root, c.oid
  FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
  WHERE c.relkind IN ('r', 'p') AND c.relpersistence = 'p' AND c.oid >= 16384
    AND n.nspname NOT IN ('pgreflex', 'pgstream',  'information_schema')
    AND (n.nspname = ANY (ARRAY[]::name[]) OR '{"public":{"items":{"columns":null,"filter":null,"uses":[],"clauses":""}}}'::jsonb -> n.nspname::text ? c.relname::text) AND (touched IS NULL OR c.oid = ANY (touched))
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
  jsonb_to_record(coalesce('{"public":{"items":{"columns":null,"filter":null,"uses":[],"clauses":""}}}'::jsonb -> n.nspname::text -> top.relname::text, '{}'))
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
    WHERE p.pubname IN ('pgreflex_shop_q_shop_stock_562a6fd8', 'pgreflex_shop_q_shop_stock_562a6fd8_inserts') AND (touched IS NULL OR r.prrelid = ANY (touched))
  )
  SELECT format('ALTER PUBLICATION %I %s TABLE ONLY %s%s', pubname,
                CASE WHEN clauses IS NULL THEN 'DROP' ELSE 'ADD' END, oid::regclass, clauses)
  FROM wanted FULL JOIN present USING (oid, pubname)
  WHERE (wanted.oid IS NULL OR present.oid IS NULL)
    AND pubname IN (SELECT pubname FROM pg_publication p
                    WHERE obj_description(p.oid, 'pg_publication') = 'Kept by pgreflex for the source shop/q@shop+stock, scope 40ca2ad2bd340a42')
  ORDER BY clauses NULLS FIRST, oid
LOOP
  BEGIN EXECUTE change; EXCEPTION WHEN OTHERS THEN RAISE WARNING 'pgreflex could not update its publications: %', SQLERRM; END;
END LOOP;
EXCEPTION WHEN OTHERS THEN RAISE WARNING 'pgreflex could not update its publications: %', SQLERRM;
END$$;

CREATE FUNCTION pgreflex.pgreflex_stock_keeper() RETURNS event_trigger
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
    SELECT oid, CASE WHEN flaw IS NULL THEN 'pgreflex_stock' ELSE 'pgreflex_stock_inserts' END::name AS pubname, clauses
    FROM (WITH RECURSIVE tree AS (
  SELECT c.oid AS root, c.oid
  FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
  WHERE c.relkind IN ('r', 'p') AND c.relpersistence = 'p' AND c.oid >= 16384
    AND n.nspname NOT IN ('pgreflex', 'pgstream',  'information_schema')
    AND (n.nspname = ANY (ARRAY[]::name[]) OR '{"public":{"counts":{"columns":null,"filter":null,"uses":[],"clauses":""}}}'::jsonb -> n.nspname::text ? c.relname::text) AND (touched IS NULL OR c.oid = ANY (touched))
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
  jsonb_to_record(coalesce('{"public":{"counts":{"columns":null,"filter":null,"uses":[],"clauses":""}}}'::jsonb -> n.nspname::text -> top.relname::text, '{}'))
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
    WHERE p.pubname IN ('pgreflex_stock', 'pgreflex_stock_inserts') AND (touched IS NULL OR r.prrelid = ANY (touched))
  )
  SELECT format('ALTER PUBLICATION %I %s TABLE ONLY %s%s', pubname,
                CASE WHEN clauses IS NULL THEN 'DROP' ELSE 'ADD' END, oid::regclass, clauses)
  FROM wanted FULL JOIN present USING (oid, pubname)
  WHERE (wanted.oid IS NULL OR present.oid IS NULL)
    AND pubname IN (SELECT pubname FROM pg_publication p
                    WHERE obj_description(p.oid, 'pg_publication') = 'Kept by pgreflex for the source stock, scope 1139a70f86d375b0')
  ORDER BY clauses NULLS FIRST, oid
LOOP
  BEGIN EXECUTE change; EXCEPTION WHEN OTHERS THEN RAISE WARNING 'pgreflex could not update its publications: %', SQLERRM; END;
END LOOP;
EXCEPTION WHEN OTHERS THEN RAISE WARNING 'pgreflex could not update its publications: %', SQLERRM;
END$$;

CREATE FUNCTION pgreflex.pgreflex_stock_q_shop_stock_790ce3b8_keeper() RETURNS event_trigger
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
    SELECT oid, CASE WHEN flaw IS NULL THEN 'pgreflex_stock_q_shop_stock_790ce3b8' ELSE 'pgreflex_stock_q_shop_stock_790ce3b8_inserts' END::name AS pubname, clauses
    FROM (WITH RECURSIVE tree AS (
  SELECT c.oid AS root, c.oid
  FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
  WHERE c.relkind IN ('r', 'p') AND c.relpersistence = 'p' AND c.oid >= 16384
    AND n.nspname NOT IN ('pgreflex', 'pgstream',  'information_schema')
    AND (n.nspname = ANY (ARRAY[]::name[]) OR '{"public":{"counts":{"columns":null,"filter":null,"uses":[],"clauses":""}}}'::jsonb -> n.nspname::text ? c.relname::text) AND (touched IS NULL OR c.oid = ANY (touched))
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
  jsonb_to_record(coalesce('{"public":{"counts":{"columns":null,"filter":null,"uses":[],"clauses":""}}}'::jsonb -> n.nspname::text -> top.relname::text, '{}'))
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
    WHERE p.pubname IN ('pgreflex_stock_q_shop_stock_790ce3b8', 'pgreflex_stock_q_shop_stock_790ce3b8_inserts') AND (touched IS NULL OR r.prrelid = ANY (touched))
  )
  SELECT format('ALTER PUBLICATION %I %s TABLE ONLY %s%s', pubname,
                CASE WHEN clauses IS NULL THEN 'DROP' ELSE 'ADD' END, oid::regclass, clauses)
  FROM wanted FULL JOIN present USING (oid, pubname)
  WHERE (wanted.oid IS NULL OR present.oid IS NULL)
    AND pubname IN (SELECT pubname FROM pg_publication p
                    WHERE obj_description(p.oid, 'pg_publication') = 'Kept by pgreflex for the source stock/q@shop+stock, scope 1139a70f86d375b0')
  ORDER BY clauses NULLS FIRST, oid
LOOP
  BEGIN EXECUTE change; EXCEPTION WHEN OTHERS THEN RAISE WARNING 'pgreflex could not update its publications: %', SQLERRM; END;
END LOOP;
EXCEPTION WHEN OTHERS THEN RAISE WARNING 'pgreflex could not update its publications: %', SQLERRM;
END$$;

CREATE PROCEDURE public.record(IN op text, IN id integer, IN n integer)
    LANGUAGE sql
    AS $$INSERT INTO public.calls VALUES (DEFAULT, op, id, n)$$;

SET default_tablespace = '';

SET default_table_access_method = heap;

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

CREATE TABLE pgreflex.pgreflex_checkpoints (
    lineage uuid NOT NULL,
    scope text NOT NULL,
    "position" text NOT NULL,
    epoch bigint NOT NULL,
    source text NOT NULL,
    reaction text NOT NULL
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

CREATE TABLE public.calls (
    seq integer NOT NULL,
    op text,
    id integer,
    n integer
);

CREATE SEQUENCE public.calls_seq_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;

ALTER SEQUENCE public.calls_seq_seq OWNED BY public.calls.seq;

CREATE TABLE public.counts (
    item integer NOT NULL,
    n integer
);

CREATE TABLE public.items (
    id integer NOT NULL,
    n integer
);

CREATE TABLE public.sums (
    id integer,
    n bigint,
    pgreflex_row uuid NOT NULL
);

COMMENT ON COLUMN public.sums.id IS 'Kept by pgreflex.';

COMMENT ON COLUMN public.sums.n IS 'Kept by pgreflex.';

ALTER TABLE ONLY public.calls ALTER COLUMN seq SET DEFAULT nextval('public.calls_seq_seq'::regclass);

INSERT INTO pgreflex.marks VALUES
	('42906213-a024-4772-8f1f-1b20244785fd', '0/1', '000000006b3d3733-0000000007000000-0000010000000001'),
	('78378428-a5a3-4ad1-9472-88c7829c92be', '0/1', '000000006b3d3733-0000000007000000-0000010000000001');

INSERT INTO pgreflex.migrations VALUES
	(1);

INSERT INTO pgreflex.pgreflex_checkpoints VALUES
	('42906213-a024-4772-8f1f-1b20244785fd', 'owns "public"."sums"', '0000000000000000-0000000000000000-0000000000000000', 1799173938507, 'q@shop+stock', 'kept'),
	('42906213-a024-4772-8f1f-1b20244785fd', '0/1', '000000006b3d3733-0000000007000000-0000010000000001', 1799173938507, 'q@shop+stock', 'kept'),
	('78378428-a5a3-4ad1-9472-88c7829c92be', '0/1', '000000006b3d3733-0000000007000000-0000010000000001', 1799173938507, 'q@shop+stock', 'calls');

INSERT INTO pgreflex.queries VALUES
	('q@shop+stock', 'q', 1, '{"version":1,"secret":"912ff26f-a612-4cc9-81e5-e52c3fbc0488","text":"MATCH (i:items)-[:HAS]->(c:counts) RETURN i.id AS id, i.n + c.n AS n","sources":["shop","stock"],"joins":[{"id":"HAS","keys":[{"label":"items","property":"id"},{"label":"counts","property":"item"}]}],"enableBootstrap":true,"tables":[{"feed":"shop","schema":"public","name":"items","columns":[{"name":"id","type":{"name":"integer","kind":"INTEGER","element":null,"fields":[]}},{"name":"n","type":{"name":"integer","kind":"INTEGER","element":null,"fields":[]}}],"key":[0],"wholeOldRow":false},{"feed":"stock","schema":"public","name":"counts","columns":[{"name":"item","type":{"name":"integer","kind":"INTEGER","element":null,"fields":[]}},{"name":"n","type":{"name":"integer","kind":"INTEGER","element":null,"fields":[]}}],"key":[0],"wholeOldRow":false}],"keys":[]}', '000000006b3d3733-0000000005000000-0000000000000000', NULL);

INSERT INTO pgreflex.query_chunks VALUES
	('q@shop+stock', 'q', 0, '\x010414ac8bd6787c0af4194b5e39df8e7fd53b013101300414a1c8f788ac452f446caed847b3bd012b0132013008148034fbfb7685df093d2461f544b700a301310131081475721d0ba6c01a345e75005d69f42c9301320131'),
	('q@shop+stock', 'q', 1, '\x010414ac8bd6787c0af4194b5e39df8e7fd53b0131013108148034fbfb7685df093d2461f544b700a301310132');

INSERT INTO pgreflex.reactions VALUES
	('q@shop+stock', 'kept', '42906213-a024-4772-8f1f-1b20244785fd', 'q', false, 0),
	('q@shop+stock', 'calls', '78378428-a5a3-4ad1-9472-88c7829c92be', 'q', false, 0);

INSERT INTO pgreflex.sources VALUES
	('q@shop+stock', 'c849179a-f282-4089-bca6-549ca2823ae0', 1799173938507, '000000006b3d3733-000000000b000000-0000000000000000', '{"version":1,"systemId":"7727393201393361002","timeline":1,"database":"upgrade_merge","slot":"pgreflex_upgrade_merge_shop_q_shop_stock_0ef704ec","madeSlot":true,"publications":{"pgreflex_shop_q_shop_stock_562a6fd8":"16559 insert, update, delete, truncate t {}","pgreflex_shop_q_shop_stock_562a6fd8_inserts":"16560 insert, truncate t {}"},"scope":"40ca2ad2bd340a42","tables":[{"name":{"schema":"public","name":"items"},"oid":16385,"member":16561,"updates":true,"scope":"99e93402b131aaf3","partitions":[],"files":[]}]}
{"version":1,"systemId":"7727393201393361002","timeline":1,"database":"upgrade_merge","slot":"pgreflex_upgrade_merge_stock_q_shop_stock_9a8fe19c","madeSlot":true,"publications":{"pgreflex_stock_q_shop_stock_790ce3b8":"16571 insert, update, delete, truncate t {}","pgreflex_stock_q_shop_stock_790ce3b8_inserts":"16572 insert, truncate t {}"},"scope":"1139a70f86d375b0","tables":[{"name":{"schema":"public","name":"counts"},"oid":16390,"member":16573,"updates":true,"scope":"99e93402b131aaf3","partitions":[],"files":[]}]}', 3, false, 'shop'),
	('stock', '1b850346-e50a-46cb-a68a-831444a105f0', 1799173938499, '000000006b3d3733-00000000019be7a0-0000000000000000', '{"version":1,"systemId":"7727393201393361002","timeline":1,"database":"upgrade_merge","slot":"pgreflex_upgrade_merge_stock","madeSlot":true,"publications":{"pgreflex_stock":"16553 insert, update, delete, truncate t {}","pgreflex_stock_inserts":"16554 insert, truncate t {}"},"scope":"1139a70f86d375b0","tables":[{"name":{"schema":"public","name":"counts"},"oid":16390,"member":16555,"updates":true,"scope":"99e93402b131aaf3","partitions":[],"files":[]}]}', 0, false, 'shop'),
	('shop', 'de97b350-3640-4834-b116-97bf01f42c70', 1799173938498, '000000006b3d3733-00000000019be7a0-0000000000000000', '{"version":1,"systemId":"7727393201393361002","timeline":1,"database":"upgrade_merge","slot":"pgreflex_upgrade_merge_shop","madeSlot":true,"publications":{"pgreflex_shop":"16565 insert, update, delete, truncate t {}","pgreflex_shop_inserts":"16566 insert, truncate t {}"},"scope":"40ca2ad2bd340a42","tables":[{"name":{"schema":"public","name":"items"},"oid":16385,"member":16567,"updates":true,"scope":"99e93402b131aaf3","partitions":[],"files":[]}]}', 0, false, 'shop');

INSERT INTO pgreflex.status VALUES
	('stock', 'source', 'stock', 'running', 0, '', ''),
	('shop', 'source', 'shop', 'running', 0, '', ''),
	('q@shop+stock', 'source', 'q@shop+stock', 'running', 0, '', ''),
	('q@shop+stock', 'query', 'q', 'running', 0, '4 rows, 90 kB', ''),
	('q@shop+stock', 'reaction', 'kept', 'running', 0, '', ''),
	('q@shop+stock', 'reaction', 'calls', 'running', 0, '', '');

INSERT INTO pgreflex.turns VALUES
	('q@shop+stock', 9, 1, '000000006b3d3733-00000000019bd9b8-0000000000000000'),
	('q@shop+stock', 10, 0, '000000006b3d3733-00000000019be090-0000000000000000');

INSERT INTO public.calls VALUES
	(1, 'add', 1, 1),
	(2, 'add', 2, 1),
	(3, 'set', 1, 2),
	(4, 'set', 1, 3);

INSERT INTO public.counts VALUES
	(2, 1),
	(1, 2);

INSERT INTO public.items VALUES
	(2, 0),
	(1, 1);

INSERT INTO public.sums VALUES
	(2, 1, '32ae9550-cc37-e5c5-608a-701ca19c1c0a'),
	(1, 3, 'd9aebbf1-af32-9898-8073-28a9913de40a');

SELECT pg_catalog.setval('pgreflex.dead_letters_id_seq', 1, false);

SELECT pg_catalog.setval('pgreflex.definitions_number_seq', 1, false);

SELECT pg_catalog.setval('public.calls_seq_seq', 4, true);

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

ALTER TABLE ONLY pgreflex.pgreflex_checkpoints
    ADD CONSTRAINT pgreflex_checkpoints_pkey PRIMARY KEY (lineage, scope);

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

ALTER TABLE ONLY public.counts
    ADD CONSTRAINT counts_pkey PRIMARY KEY (item);

ALTER TABLE ONLY public.items
    ADD CONSTRAINT items_pkey PRIMARY KEY (id);

ALTER TABLE ONLY public.sums
    ADD CONSTRAINT sums_pkey PRIMARY KEY (pgreflex_row);

CREATE INDEX dead_letters_source_id_idx ON pgreflex.dead_letters USING btree (source, id) WHERE (NOT reported);

CREATE INDEX dead_letters_source_owner_id_idx ON pgreflex.dead_letters USING btree (source, owner, id);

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

CREATE PUBLICATION pgreflex_shop WITH (publish = 'insert, update, delete, truncate', publish_via_partition_root = true);

COMMENT ON PUBLICATION pgreflex_shop IS 'Kept by pgreflex for the source shop, scope 40ca2ad2bd340a42';

CREATE PUBLICATION pgreflex_shop_inserts WITH (publish = 'insert, truncate', publish_via_partition_root = true);

COMMENT ON PUBLICATION pgreflex_shop_inserts IS 'Kept by pgreflex for the source shop, scope 40ca2ad2bd340a42';

CREATE PUBLICATION pgreflex_shop_q_shop_stock_562a6fd8 WITH (publish = 'insert, update, delete, truncate', publish_via_partition_root = true);

COMMENT ON PUBLICATION pgreflex_shop_q_shop_stock_562a6fd8 IS 'Kept by pgreflex for the source shop/q@shop+stock, scope 40ca2ad2bd340a42';

CREATE PUBLICATION pgreflex_shop_q_shop_stock_562a6fd8_inserts WITH (publish = 'insert, truncate', publish_via_partition_root = true);

COMMENT ON PUBLICATION pgreflex_shop_q_shop_stock_562a6fd8_inserts IS 'Kept by pgreflex for the source shop/q@shop+stock, scope 40ca2ad2bd340a42';

CREATE PUBLICATION pgreflex_stock WITH (publish = 'insert, update, delete, truncate', publish_via_partition_root = true);

COMMENT ON PUBLICATION pgreflex_stock IS 'Kept by pgreflex for the source stock, scope 1139a70f86d375b0';

CREATE PUBLICATION pgreflex_stock_inserts WITH (publish = 'insert, truncate', publish_via_partition_root = true);

COMMENT ON PUBLICATION pgreflex_stock_inserts IS 'Kept by pgreflex for the source stock, scope 1139a70f86d375b0';

CREATE PUBLICATION pgreflex_stock_q_shop_stock_790ce3b8 WITH (publish = 'insert, update, delete, truncate', publish_via_partition_root = true);

COMMENT ON PUBLICATION pgreflex_stock_q_shop_stock_790ce3b8 IS 'Kept by pgreflex for the source stock/q@shop+stock, scope 1139a70f86d375b0';

CREATE PUBLICATION pgreflex_stock_q_shop_stock_790ce3b8_inserts WITH (publish = 'insert, truncate', publish_via_partition_root = true);

COMMENT ON PUBLICATION pgreflex_stock_q_shop_stock_790ce3b8_inserts IS 'Kept by pgreflex for the source stock/q@shop+stock, scope 1139a70f86d375b0';

ALTER PUBLICATION pgreflex_stock ADD TABLE ONLY public.counts;

ALTER PUBLICATION pgreflex_stock_q_shop_stock_790ce3b8 ADD TABLE ONLY public.counts;

ALTER PUBLICATION pgreflex_shop ADD TABLE ONLY public.items;

ALTER PUBLICATION pgreflex_shop_q_shop_stock_562a6fd8 ADD TABLE ONLY public.items;

CREATE EVENT TRIGGER pgreflex_shop_keeper ON ddl_command_end
         WHEN TAG IN ('CREATE TABLE', 'CREATE TABLE AS', 'SELECT INTO', 'ALTER TABLE', 'DROP INDEX', 'CREATE SCHEMA', 'ALTER SCHEMA', 'DROP TYPE', 'DROP DOMAIN', 'DROP EXTENSION')
   EXECUTE FUNCTION pgreflex.pgreflex_shop_keeper();

ALTER EVENT TRIGGER pgreflex_shop_keeper ENABLE ALWAYS;

CREATE EVENT TRIGGER pgreflex_shop_q_shop_stock_562a6fd8_keeper ON ddl_command_end
         WHEN TAG IN ('CREATE TABLE', 'CREATE TABLE AS', 'SELECT INTO', 'ALTER TABLE', 'DROP INDEX', 'CREATE SCHEMA', 'ALTER SCHEMA', 'DROP TYPE', 'DROP DOMAIN', 'DROP EXTENSION')
   EXECUTE FUNCTION pgreflex.pgreflex_shop_q_shop_stock_562a6fd8_keeper();

ALTER EVENT TRIGGER pgreflex_shop_q_shop_stock_562a6fd8_keeper ENABLE ALWAYS;

CREATE EVENT TRIGGER pgreflex_stock_keeper ON ddl_command_end
         WHEN TAG IN ('CREATE TABLE', 'CREATE TABLE AS', 'SELECT INTO', 'ALTER TABLE', 'DROP INDEX', 'CREATE SCHEMA', 'ALTER SCHEMA', 'DROP TYPE', 'DROP DOMAIN', 'DROP EXTENSION')
   EXECUTE FUNCTION pgreflex.pgreflex_stock_keeper();

ALTER EVENT TRIGGER pgreflex_stock_keeper ENABLE ALWAYS;

CREATE EVENT TRIGGER pgreflex_stock_q_shop_stock_790ce3b8_keeper ON ddl_command_end
         WHEN TAG IN ('CREATE TABLE', 'CREATE TABLE AS', 'SELECT INTO', 'ALTER TABLE', 'DROP INDEX', 'CREATE SCHEMA', 'ALTER SCHEMA', 'DROP TYPE', 'DROP DOMAIN', 'DROP EXTENSION')
   EXECUTE FUNCTION pgreflex.pgreflex_stock_q_shop_stock_790ce3b8_keeper();

ALTER EVENT TRIGGER pgreflex_stock_q_shop_stock_790ce3b8_keeper ENABLE ALWAYS;

