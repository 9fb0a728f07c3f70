CREATE TABLE customers (id int PRIMARY KEY, region text NOT NULL);
INSERT INTO customers SELECT i, 'region ' || i % 50 FROM generate_series(1, 10000) i;

-- Every write below adds 1 to one order's quantity, so that sum(quantity) counts the changes
-- and sum(id * quantity) is their checksum.
CREATE TABLE orders (
  id bigint PRIMARY KEY,
  customer_id int,
  quantity numeric(10, 2),
  status text,
  note text,
  placed_at timestamptz,
  paid boolean,
  token uuid
);

CREATE PROCEDURE place(low bigint, high bigint) LANGUAGE sql AS $$
  INSERT INTO orders
  SELECT i, 1 + i * 7919 % 10000, 1.00, (ARRAY['new', 'paid', 'shipped'])[1 + i % 3],
         'Leave it with the neighbour at number ' || md5(i::text), clock_timestamp(), i % 2 = 0,
         gen_random_uuid()
  FROM generate_series(low, high) i
$$;

CREATE PROCEDURE insert_orders(total bigint, per_commit bigint) LANGUAGE plpgsql AS $$
BEGIN
  FOR low IN 1..total BY per_commit LOOP
    CALL place(low, least(low + per_commit - 1, total));
    COMMIT;
  END LOOP;
END $$;

-- A prime stride scatters the updates over the table, and meets no row twice.
CREATE PROCEDURE update_orders(total bigint, per_commit bigint) LANGUAGE plpgsql AS $$
DECLARE
  stored bigint := (SELECT max(id) FROM orders);
BEGIN
  FOR low IN 1..total BY per_commit LOOP
    UPDATE orders SET quantity = quantity + 1
    WHERE id = ANY (ARRAY(SELECT 1 + i * 15485863 % stored
                          FROM generate_series(low, least(low + per_commit - 1, total)) i));
    COMMIT;
  END LOOP;
END $$;

-- A workload notes here how many changes it made to its tables, and the sum of their first columns.
CREATE UNLOGGED TABLE ledger (changes bigint, checksum numeric);
CREATE SCHEMA work;
