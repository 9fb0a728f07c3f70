-- The latest verification of a query or a reaction.
CREATE TABLE pgreflex.verifications (
  source text REFERENCES pgreflex.sources ON DELETE CASCADE ON UPDATE CASCADE,
  entry text,
  -- Grows with each request, so that a host cannot end a later one with what it found before.
  number bigint NOT NULL DEFAULT 0,
  due boolean NOT NULL DEFAULT true,
  repair boolean NOT NULL,
  rows_done bigint NOT NULL DEFAULT 0,
  -- When it was asked for, or a host last worked on it.
  touched_at timestamptz NOT NULL DEFAULT now(),
  ended_at timestamptz,
  found text NOT NULL DEFAULT '[]',
  repaired text NOT NULL DEFAULT '[]',
  PRIMARY KEY (source, entry)
);

-- The id of the report that an error handler is yet to get. It is never that of a dead letter.
ALTER TABLE pgreflex.missed_changes ADD report bigint,
  ALTER report SET DEFAULT nextval('pgreflex.dead_letters_id_seq');
