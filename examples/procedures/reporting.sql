CREATE TABLE large_invoices (id bigint PRIMARY KEY, amount numeric, city text, state text);
CREATE TABLE notes (seq bigserial PRIMARY KEY, query text, content jsonb);

CREATE PROCEDURE add_invoice(bigint, numeric, text) LANGUAGE sql
  AS 'INSERT INTO large_invoices VALUES ($1, $2, $3)';

CREATE PROCEDURE set_invoice_state(bigint, text) LANGUAGE sql
  AS 'UPDATE large_invoices SET state = $2 WHERE id = $1';

CREATE PROCEDURE note(text, jsonb) LANGUAGE sql
  AS 'INSERT INTO notes (query, content) VALUES ($1, $2)';
