CREATE SCHEMA staging;
CREATE TABLE staging.invoices (id int, client text, amount numeric, state text);
CREATE TABLE invoices (id int PRIMARY KEY, client text NOT NULL, amount numeric NOT NULL);
