-- Each transaction updates 30 scattered rows, deletes the 10 oldest and inserts 10.
CREATE TABLE work.stock (id bigint PRIMARY KEY, sku text, amount int, price numeric, seen timestamptz);

CREATE PROCEDURE seed(changes bigint) LANGUAGE sql AS $$
  INSERT INTO work.stock
  SELECT i, md5(i::text), 0, i % 997 / 4.0, '2020-01-01Z' FROM generate_series(1, changes / 2) i
$$;

CREATE PROCEDURE work(changes bigint) LANGUAGE plpgsql AS $$
DECLARE
  stored bigint := changes / 2;
BEGIN
  FOR low IN 0..changes / 5 - 10 BY 10 LOOP
    WITH updated AS (
      UPDATE work.stock SET amount = amount + 1, seen = now()
      WHERE id = ANY (ARRAY(SELECT low + 11 + (low * 3::bigint + i) * 15485863 % (stored - 10)
                            FROM generate_series(1, 30) i))
      RETURNING id),
    deleted AS (DELETE FROM work.stock WHERE id BETWEEN low + 1 AND low + 10 RETURNING id),
    inserted AS (
      INSERT INTO work.stock SELECT stored + low + i, md5(i::text), 0, i, now()
      FROM generate_series(1, 10) i RETURNING id)
    INSERT INTO ledger SELECT count(*), sum(id)
    FROM (TABLE updated UNION ALL TABLE deleted UNION ALL TABLE inserted) changed;
    COMMIT;
  END LOOP;
END $$;
