-- 500 tables. Each transaction puts two rows in each of five of them.
DO $$ BEGIN
  FOR n IN 0..499 LOOP
    EXECUTE format('CREATE TABLE work.t%s (id bigint PRIMARY KEY, note text, at timestamptz)', n);
  END LOOP;
END $$;

CREATE PROCEDURE work(changes bigint) LANGUAGE plpgsql AS $$
BEGIN
  FOR low IN 1..changes BY 2 LOOP
    EXECUTE format(
      'INSERT INTO work.t%s VALUES ($1, md5($1::text), now()), ($1 + 1, NULL, now())',
      low / 2 * 7919::bigint % 500) USING low;
    IF low % 10 = 9 THEN
      COMMIT;
    END IF;
  END LOOP;
  INSERT INTO ledger VALUES (changes, changes * (changes + 1) / 2);
END $$;
