-- One document of about 100 kB a transaction. Every fourth is then changed in another column, which
-- leaves the document unsent.
CREATE TABLE work.documents (id bigint PRIMARY KEY, state text, body jsonb);

CREATE PROCEDURE work(changes bigint) LANGUAGE plpgsql AS $$
DECLARE
  lines jsonb := (
    SELECT jsonb_agg(jsonb_build_object('line', n, 'sku', md5(n::text), 'note', 'A "quoted" naïve note', 'price', n / 4.0::float8))
    FROM generate_series(1, 900) n);
BEGIN
  FOR i IN 1..changes * 4 / 5 LOOP
    INSERT INTO work.documents VALUES (i, 'new', jsonb_build_object('id', i, 'lines', lines));
    COMMIT;
    IF i % 4 = 0 THEN
      UPDATE work.documents SET state = 'read' WHERE id = i;
      COMMIT;
    END IF;
  END LOOP;
  INSERT INTO ledger SELECT count(*), sum(id) FROM work.documents;
  INSERT INTO ledger SELECT count(*), sum(id) FROM work.documents WHERE state = 'read';
END $$;
