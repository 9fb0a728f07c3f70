CREATE TABLE orders (
  id bigint PRIMARY KEY,
  customer_id int,
  quantity numeric(10, 2),
  status text,
  note text,
  placed_at timestamptz,
  paid boolean,
  token uuid,
  arrived timestamptz DEFAULT clock_timestamp()
);

CREATE PROCEDURE upsert_order(bigint, int, numeric, text, text, timestamptz, boolean, uuid)
LANGUAGE plpgsql AS $$
BEGIN
  INSERT INTO orders VALUES ($1, $2, $3, $4, $5, $6, $7, $8)
  ON CONFLICT (id) DO UPDATE SET
    customer_id = $2, quantity = $3, status = $4, note = $5, placed_at = $6, paid = $7, token = $8;
END $$;

CREATE SCHEMA work;

-- It takes about 10,000 rows a second, and waits for most of that time.
CREATE PROCEDURE take_slowly(order_id bigint) LANGUAGE plpgsql AS $$
BEGIN
  INSERT INTO orders (id) VALUES (order_id);
  IF order_id % 100 = 0 THEN
    PERFORM pg_sleep(0.009);
  END IF;
END $$;
