-- One second in the shop: an order is placed, one is shipped, and an old one goes.
INSERT INTO orders (customer, total)
VALUES ((ARRAY['Ada', 'Edsger', 'Grace'])[1 + floor(random() * 3)], random() * 1000)
RETURNING format('shop       %s orders for %s', customer, total);
UPDATE orders SET status = 'shipped' WHERE id = (SELECT max(id) - 3 FROM orders);
DELETE FROM orders WHERE id < (SELECT max(id) - 20 FROM orders);

-- Shows, once each, the calls that pgreflex has made since the last round.
\connect reporting
WITH shown AS (DELETE FROM calls RETURNING *)
SELECT 'reporting    -> CALL ' || call FROM shown ORDER BY number;
