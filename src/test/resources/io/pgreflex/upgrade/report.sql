SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
CREATE SCHEMA mirror;
CREATE SCHEMA pgreflex;



-- *not* creating schema, since initdb creates it



CREATE PROCEDURE public.record(IN who text, IN id integer, IN amount numeric)
    LANGUAGE plpgsql
    AS $$ BEGIN
  IF who = 'picky' AND amount IN (SELECT total FROM refused) THEN RAISE 'refusing %', amount; END IF;
  INSERT INTO calls VALUES (DEFAULT, who, id, amount);
END $$;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE mirror.customers (
    id integer NOT NULL,
    name text
);
COMMENT ON COLUMN mirror.customers.id IS 'Kept by pgreflex.';
COMMENT ON COLUMN mirror.customers.name IS 'Kept by pgreflex.';
CREATE TABLE mirror.orders (
    id integer NOT NULL,
    customer integer,
    total numeric,
    status text,
    days integer
);
COMMENT ON COLUMN mirror.orders.id IS 'Kept by pgreflex.';
COMMENT ON COLUMN mirror.orders.customer IS 'Kept by pgreflex.';
COMMENT ON COLUMN mirror.orders.total IS 'Kept by pgreflex.';
COMMENT ON COLUMN mirror.orders.status IS 'Kept by pgreflex.';
COMMENT ON COLUMN mirror.orders.days IS 'Kept by pgreflex.';
CREATE TABLE pgreflex.pgreflex_checkpoints (
    lineage uuid NOT NULL,
    scope text NOT NULL,
    "position" text NOT NULL,
    epoch bigint NOT NULL,
    source text NOT NULL,
    reaction text NOT NULL
);
CREATE TABLE public.calls (
    seq integer NOT NULL,
    reaction text,
    id integer,
    total numeric,
    caller text DEFAULT SESSION_USER
);
CREATE SEQUENCE public.calls_seq_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.calls_seq_seq OWNED BY public.calls.seq;
CREATE TABLE public.refused (
    total numeric
);
CREATE TABLE public.spend (
    name text,
    total numeric,
    pgreflex_row uuid NOT NULL
);
COMMENT ON COLUMN public.spend.name IS 'Kept by pgreflex.';
COMMENT ON COLUMN public.spend.total IS 'Kept by pgreflex.';
ALTER TABLE ONLY public.calls ALTER COLUMN seq SET DEFAULT nextval('public.calls_seq_seq'::regclass);
INSERT INTO mirror.customers VALUES
	(1, 'Ann'),
	(2, 'Björn'),
	(3, 'Cy');
INSERT INTO mirror.orders VALUES
	(1, 1, 10.50, 'paid', 1),
	(2, 2, 20, 'unpaid', 0),
	(3, 1, 14, 'paid', 1),
	(4, 2, 40, 'unpaid', 1),
	(5, 3, 50, 'paid', 1);
INSERT INTO pgreflex.pgreflex_checkpoints VALUES
	('cc1d9260-5c7b-4d02-a976-011d4e07dce1', 'owns "public"."spend"', '0000000000000000-0000000000000000-0000000000000000', 1735823751938, 'shop', 'kept'),
	('9507105f-edb2-4ea3-b134-25991b6197db', 'owns "mirror"."customers"', '0000000000000000-0000000000000000-0000000000000000', 1735823751938, 'shop', 'mirror'),
	('9507105f-edb2-4ea3-b134-25991b6197db', 'table -5304901778059249476', '0000000067769185-0000000001834038-0000000000000000', 1735823751938, 'shop', 'mirror'),
	('9507105f-edb2-4ea3-b134-25991b6197db', 'owns "mirror"."orders"', '0000000000000000-0000000000000000-0000000000000000', 1735823751938, 'shop', 'mirror'),
	('9507105f-edb2-4ea3-b134-25991b6197db', 'table -8369170453346809128', '0000000067769185-0000000001834038-0000000000000000', 1735823751938, 'shop', 'mirror'),
	('e4e36fa1-2b56-4bb6-bc3c-54437b786b73', '0/1', '0000000067769185-0000000001855620-0000000000000001', 1735823751938, 'shop', 'paused'),
	('63cd11b5-6bfa-4625-80d4-c52d270cb09a', '0/1', '0000000067769185-0000000001855620-0000020000000001', 1735823751938, 'shop', 'alerts'),
	('9507105f-edb2-4ea3-b134-25991b6197db', '0/1', '0000000067769185-0000000001859558-0000000000000002', 1735823751938, 'shop', 'mirror'),
	('cc1d9260-5c7b-4d02-a976-011d4e07dce1', '0/1', '0000000067769185-0000000001859558-0000010000000002', 1735823751938, 'shop', 'kept'),
	('909aa2ce-fa44-4f49-bcd3-70a1ae6ea96b', '0/1', '0000000067769185-0000000001859558-0000000000000002', 1735823751938, 'shop', 'sealed'),
	('017ab89f-e1cc-47cb-9ab0-9c37f2bba332', '0/1', '0000000000000000-00062ab8f646502f-0000000000000002', 1735823748051, 'outbox', 'sent'),
	('570db1e3-8971-4b01-8751-a8d2c4874a50', '0/1', '0000000067769185-0000000001859558-0000000000000002', 1735823751938, 'shop', 'picky'),
	('451dfd44-fa74-46a8-b7c5-e2a2075e10e5', '0/1', '0000000067769185-0000000001859558-0000000000000002', 1735823751938, 'shop', 'torn');
INSERT INTO public.calls VALUES
	(1, 'paused', 2, 20, 'postgres'),
	(2, 'alerts', 2, 0, 'postgres'),
	(3, 'picky', 2, 20, 'postgres'),
	(4, 'sealed', 2, 20, 'upgrade_writer'),
	(5, 'torn', 2, 20, 'postgres'),
	(6, 'sent', 2, 20, 'postgres'),
	(7, 'sealed', 3, 13, 'upgrade_writer'),
	(8, 'sent', 3, 13, 'postgres'),
	(9, 'sealed', 4, 40, 'upgrade_writer'),
	(10, 'sealed', 5, 50, 'upgrade_writer'),
	(11, 'sent', 4, 40, 'postgres'),
	(12, 'sent', 5, 50, 'postgres'),
	(13, 'picky', 4, 40, 'postgres'),
	(14, 'picky', 5, 50, 'postgres'),
	(15, 'torn', 3, 13, 'postgres'),
	(16, 'torn', 4, 40, 'postgres'),
	(17, 'torn', 5, 50, 'postgres');
INSERT INTO public.refused VALUES
	(13);
INSERT INTO public.spend VALUES
	('Ann', 24.50, 'dad82dd5-250a-f075-4452-c53f145e6c91'),
	('Cy', 50, 'f203f9e4-4d03-0114-ed7d-466f10ec41d7'),
	('Björn', 60, '002111eb-a41c-6b4c-fe8e-9ac6d799ba37');
SELECT pg_catalog.setval('public.calls_seq_seq', 17, true);
ALTER TABLE ONLY mirror.customers
    ADD CONSTRAINT customers_pkey PRIMARY KEY (id);
ALTER TABLE ONLY mirror.orders
    ADD CONSTRAINT orders_pkey PRIMARY KEY (id);
ALTER TABLE ONLY pgreflex.pgreflex_checkpoints
    ADD CONSTRAINT pgreflex_checkpoints_pkey PRIMARY KEY (lineage, scope);
ALTER TABLE ONLY public.spend
    ADD CONSTRAINT spend_pkey PRIMARY KEY (pgreflex_row);
REVOKE USAGE ON SCHEMA public FROM PUBLIC;
GRANT ALL ON SCHEMA public TO PUBLIC;
