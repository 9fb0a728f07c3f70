CREATE TABLE orders (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  customer text NOT NULL,
  total numeric(10, 2) NOT NULL,
  status text NOT NULL DEFAULT 'new'
);

-- These exist before the host first starts. The one over 500 is delivered too.
INSERT INTO orders (customer, total) VALUES ('Ada', 1250.00), ('Grace', 80.50);
