INSERT INTO declared_order VALUES (1, 'x', 3, 'new');
UPDATE declared_order SET note = 'changed';
UPDATE declared_order SET c = 4;
DELETE FROM declared_order;

DO $$
DECLARE name text;
BEGIN
  FOREACH name IN ARRAY '{declared_full, including, deferred, wider_index, only_index, several_indexes,
      covering_index, partial_index, keyless}'::text[] LOOP
    EXECUTE format('INSERT INTO %1$I VALUES (1, 2, ''new''); UPDATE %1$I SET note = ''changed'';
      UPDATE %1$I SET b = 5; DELETE FROM %1$I', name);
  END LOOP;
END $$;

-- No old row is compared here, as Debezium makes up a key of zeros for one.
INSERT INTO other_index VALUES (1, 2, 'new');
UPDATE other_index SET note = 'changed';

INSERT INTO größe VALUES (1, 'é');
INSERT INTO "Odd name$-1.😀" VALUES (1);

INSERT INTO numbers VALUES
  (1, 9007199254740993, 1.1, 0.1, 1.500, 1.5, 7, true, 4000000000, 12.34, 1.5),
  (-1, -1, 1e10, 1e-7, 1000, -0.01, 0, false, 0, -1234567.5, 0),
  (0, 0, 3, 100, 0.000, 0, -5, false, NULL, NULL, NULL),
  (2, 0, 1.5e-5, 1.2345678901234568e22, -120.0100, 99999999.99, 1, false, NULL, NULL, NULL);
INSERT INTO times SELECT at, at, at, at, at, at, at, at, at, at, at, at, span::interval FROM (VALUES
  (timestamptz '2024-02-29 13:14:15.123456+02', '1 year 2 months 3 days 04:05:06.789'),
  ('2024-03-01 00:00:00+00', '0'),
  ('2024-03-02 00:00:00.5+00', '-1 day 2 hours'),
  ('1969-12-31 23:59:59.9994+00', '-13 months'),
  ('0987-06-05 04:03:02.01+00', '100 hours')) v (at, span);
INSERT INTO texts VALUES (
  E'é"\\\n\t\x01😀/', 'ab', '', 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11', '\x00ff10', 'glad', 'MiXed', '10.0.0.1',
  '10.0.0.0/8', '08:00:2b:01:02:03', '{"b":  1, "a": 2.0}', '{"b":  1, "a": 2.0}', '<a>b</a>', 'a.b', '[1,5]',
  '[2024-01-01,2024-02-01)');
INSERT INTO arrays VALUES (
  1, '{1,NULL}', '{a,"b c",NULL}', '{t,f}', '{a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11}', '{1.5}', '{1.50,100}',
  '{2024-02-29}', '{2024-02-29 13:14:15.5}', '{2024-02-29 13:14:15.5}', '{2024-02-29 13:14:15.5+02}',
  '{2024-02-29 13:14:15.5+02}', '{"[1]"}', '{sad}');
INSERT INTO arrays (id, ints) VALUES (2, '{}');
INSERT INTO others VALUES (1, '1', '1000000011', '101', '(1.5,2)', 'a=>1, b=>NULL', '1', '100000001', 1234, 'infinity'),
  (2, '0', '0000000000', '', NULL, NULL, '0', '1', 0, '-infinity');
INSERT INTO extremes VALUES
  (1, 'NaN', 'NaN', 'NaN', 'infinity', '24:00', 'infinity', 'infinity'),
  (2, '-Infinity', '-Infinity', NULL, '-infinity', '00:00', '-infinity', '-infinity'),
  (3, 0, 1e40, NULL, '0044-03-15 BC', NULL, '0044-03-15 12:00 BC', '0044-03-15 12:00+00 BC'),
  (4, '-0', 1e-40, NULL, '12345-01-01', NULL, '12345-01-01', '12345-01-01 00:00+00');

INSERT INTO done VALUES (1);
