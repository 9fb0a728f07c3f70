CREATE EXTENSION citext;
CREATE EXTENSION hstore;
CREATE EXTENSION ltree;
CREATE TYPE mood AS ENUM ('sad', 'glad');
CREATE DOMAIN price AS numeric(8, 3);

-- Kinds of key.
CREATE TABLE declared_order (a int, b text, c int, note text, PRIMARY KEY (c, a, b));
CREATE TABLE declared_full (a int, b int, note text, PRIMARY KEY (b, a));
ALTER TABLE declared_full REPLICA IDENTITY FULL;
CREATE TABLE including (a int, b int, note text, PRIMARY KEY (b) INCLUDE (a));
CREATE TABLE deferred (a int, b int, note text, PRIMARY KEY (b, a) DEFERRABLE);
ALTER TABLE deferred REPLICA IDENTITY FULL;
CREATE TABLE wider_index (a int, b int NOT NULL, note text, PRIMARY KEY (a), CONSTRAINT wider UNIQUE (b, a));
ALTER TABLE wider_index REPLICA IDENTITY USING INDEX wider;
CREATE TABLE other_index (a int PRIMARY KEY, b int NOT NULL CONSTRAINT other UNIQUE, note text);
ALTER TABLE other_index REPLICA IDENTITY USING INDEX other;
CREATE TABLE only_index (a int NOT NULL, b int NOT NULL, note text, CONSTRAINT sole UNIQUE (b, a));
ALTER TABLE only_index REPLICA IDENTITY USING INDEX sole;
CREATE TABLE several_indexes (a int, b int, note text);
CREATE UNIQUE INDEX several_3 ON several_indexes (a);
CREATE UNIQUE INDEX several_2 ON several_indexes (b);
CREATE UNIQUE INDEX several_1 ON several_indexes (a, lower(note));
ALTER TABLE several_indexes REPLICA IDENTITY FULL;
CREATE TABLE covering_index (a int, b int, note text, UNIQUE (b) INCLUDE (a));
ALTER TABLE covering_index REPLICA IDENTITY FULL;
CREATE TABLE partial_index (a int, b int, note text);
CREATE UNIQUE INDEX ON partial_index (b) WHERE a > 0;
ALTER TABLE partial_index REPLICA IDENTITY FULL;
CREATE TABLE keyless (a int, b int, note text);
ALTER TABLE keyless REPLICA IDENTITY FULL;

-- Names.
CREATE TABLE größe (maß int PRIMARY KEY, "Two words" text);
CREATE TABLE "Odd name$-1.😀" (id int PRIMARY KEY);

-- Types. Each is the key too, where it can be one.
CREATE TABLE numbers (
  small smallint, big bigint, single real, double float8, free numeric, scaled numeric(10, 2),
  whole numeric(5), flag boolean, object oid, cash money, priced price,
  PRIMARY KEY (small, big, single, double, free, scaled, whole, flag));
CREATE TABLE times (
  day date, t time, t3 time(3), tz timetz, ts timestamp, ts0 timestamp(0), ts3 timestamp(3), ts4 timestamp(4),
  zoned timestamptz, zoned0 timestamptz(0), zoned1 timestamptz(1), zoned3 timestamptz(3), span interval,
  PRIMARY KEY (day, t, t3, tz, ts, ts3, zoned, zoned3, span));
CREATE TABLE texts (
  plain text, padded char(4), bounded varchar(9), id uuid, bytes bytea, feeling mood, folded citext, address inet,
  network cidr, mac macaddr, doc json, docb jsonb, markup xml, path ltree, ints int4range, days daterange,
  PRIMARY KEY (plain, padded, bounded, id, bytes, feeling, folded, address));
CREATE TABLE arrays (
  id int PRIMARY KEY, ints int[], words text[], flags boolean[], ids uuid[], scaled numeric(6, 2)[], free numeric[],
  days date[], stamps timestamp[], stamps3 timestamp(3)[], zoned timestamptz[], zoned3 timestamptz(3)[],
  docs jsonb[], feelings mood[]);
CREATE TABLE others (id int PRIMARY KEY, one bit, bits bit(10), varying varbit(20), spot point, pairs hstore,
  single varbit(1), unbounded varbit, rounded numeric(5, -2), ts3 timestamp(3));
CREATE TABLE extremes (
  id int PRIMARY KEY, double float8, free numeric, scaled numeric(10, 2), day date, t time, ts timestamp, zoned timestamptz);

CREATE TABLE done (id int PRIMARY KEY);
