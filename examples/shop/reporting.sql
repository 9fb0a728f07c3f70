CREATE TABLE big_orders (id bigint PRIMARY KEY, customer text, total numeric, status text);

-- What the procedures were asked to do, for the demo to show.
CREATE TABLE calls (number bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, call text);

-- Each change arrives exactly once, so a plain INSERT is enough.
CREATE PROCEDURE add_order(bigint, text, numeric, text) LANGUAGE sql AS $$
  INSERT INTO big_orders VALUES ($1, $2, $3, $4);
  INSERT INTO calls (call) VALUES (format('add_order(%s, %L, %s, %L)', $1, $2, $3, $4));
$$;

CREATE PROCEDURE change_order(bigint, text, numeric, text) LANGUAGE sql AS $$
  UPDATE big_orders SET customer = $2, total = $3, status = $4 WHERE id = $1;
  INSERT INTO calls (call) VALUES (format('change_order(%s, %L, %s, %L)', $1, $2, $3, $4));
$$;

CREATE PROCEDURE remove_order(bigint) LANGUAGE sql AS $$
  DELETE FROM big_orders WHERE id = $1;
  INSERT INTO calls (call) VALUES (format('remove_order(%s)', $1));
$$;
