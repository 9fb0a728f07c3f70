-- A subscription is two row triggers, which fire one after the other.
--
-- The first is generated and runs as the writer. It evaluates all that the table's owner controls
-- (expressions, and the casts of the columns' types), and leaves the result in a setting. The second
-- is record(), which runs as our role and only moves that text into the events. So a writer needs
-- no grant, and there is no function that it could call to make an event up.

-- It pins no search_path, which would cost each write, so every name in it must be qualified.
CREATE FUNCTION pgstream.record() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER AS $$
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

-- Refuses an expression that its author could not run. It is planned but never evaluated.
CREATE FUNCTION pgstream.check_expression(
  s pgstream.subscriptions, label text, expression text, path text)
RETURNS void LANGUAGE plpgsql
SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_generic_plan AS $$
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

CREATE FUNCTION pgstream.check_extensions(s pgstream.subscriptions, part text, path text)
RETURNS void LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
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
END $$;

-- The SQL for an object with the extensions below one level of their paths put into it.
CREATE FUNCTION pgstream.object_sql(base jsonb, extensions jsonb, depth int DEFAULT 1)
RETURNS text LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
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

-- The SQL for the JSON text of new or old. The lenient form survives a column that is gone.
CREATE FUNCTION pgstream.row_sql(s pgstream.subscriptions, variable text, lenient boolean)
RETURNS text LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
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

-- The body of a subscription's first trigger. Where it has no expression and no list of columns,
-- every name in it is qualified.
CREATE FUNCTION pgstream.draft_sql(s pgstream.subscriptions, target regclass)
RETURNS text LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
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
$$;

CREATE FUNCTION pgstream.target(s pgstream.subscriptions) RETURNS pg_class
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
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

-- Runs as the subscription's author, who so does nothing that it could not do by hand.
CREATE FUNCTION pgstream.attach(s pgstream.subscriptions, path text)
RETURNS void LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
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

-- Goes by the triggers' names, since their table may have been renamed or dropped.
CREATE FUNCTION pgstream.detach(subscription uuid)
RETURNS void LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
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

-- Attaching record() to a table, or to a new partition of one, takes the right to execute it.
CREATE FUNCTION pgstream.entitle() RETURNS trigger LANGUAGE plpgsql
SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  owner regrole := (pgstream.target(NEW)).relowner;
BEGIN
  IF NOT has_function_privilege(owner, 'pgstream.record()', 'EXECUTE') THEN
    EXECUTE format('GRANT EXECUTE ON FUNCTION pgstream.record() TO %s', owner);
  END IF;
  RETURN NULL;
END $$;

-- It has no search_path of its own, so that it sees the author's.
CREATE FUNCTION pgstream.maintain() RETURNS trigger LANGUAGE plpgsql AS $$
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

CREATE TRIGGER entitle AFTER INSERT OR UPDATE ON pgstream.subscriptions
  FOR EACH ROW EXECUTE FUNCTION pgstream.entitle();
CREATE TRIGGER maintain AFTER INSERT OR UPDATE OR DELETE ON pgstream.subscriptions
  FOR EACH ROW EXECUTE FUNCTION pgstream.maintain();
CREATE TRIGGER maintain_truncate BEFORE TRUNCATE ON pgstream.subscriptions
  FOR EACH STATEMENT EXECUTE FUNCTION pgstream.maintain();

-- All but two run with their caller's rights, and so give it nothing.
GRANT EXECUTE ON ALL FUNCTIONS IN SCHEMA pgstream TO PUBLIC;
REVOKE ALL ON FUNCTION pgstream.record(), pgstream.entitle() FROM PUBLIC;
