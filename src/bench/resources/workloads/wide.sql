-- A key and 99 columns of five types, about 1.6 kB as text.
DO $$ BEGIN
  EXECUTE (SELECT format('CREATE TABLE work.wide (id bigint PRIMARY KEY, %s)', string_agg(
    format('c%s %s', n, (ARRAY['int', 'text', 'numeric', 'timestamptz', 'boolean'])[1 + n % 5]), ', '))
  FROM generate_series(1, 99) n);
END $$;

CREATE PROCEDURE work(changes bigint) LANGUAGE plpgsql AS $$
DECLARE
  row_sql text := (
    SELECT string_agg(
      (ARRAY['i + %s', 'md5((i + %s)::text)', 'round(i / 7.0 + %s, 2)',
             'now() + interval ''%s min''', 'i %% 100 > %s'])[1 + n % 5], ', ')
    FROM generate_series(1, 99) n);
BEGIN
  row_sql := format(row_sql, VARIADIC ARRAY(SELECT generate_series(1, 99)));
  FOR low IN 1..changes BY 20 LOOP
    EXECUTE format('INSERT INTO work.wide SELECT i, %s FROM generate_series($1, $1 + 19) i', row_sql)
    USING low;
    COMMIT;
  END LOOP;
  INSERT INTO ledger SELECT count(*), sum(id) FROM work.wide;
END $$;
