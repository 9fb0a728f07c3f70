CREATE TABLE invoices (
  id bigint PRIMARY KEY,
  amount numeric(12, 2) NOT NULL,
  state text NOT NULL DEFAULT 'open',
  customer jsonb NOT NULL
);
