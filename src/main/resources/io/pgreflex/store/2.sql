-- A reaction has missed changes of a feed, which is its source or one of that source's queries.
CREATE TABLE pgreflex.missed_changes (
  source text,
  reaction text,
  feed text,
  since timestamptz NOT NULL DEFAULT now(),
  cause text NOT NULL,
  PRIMARY KEY (source, reaction, feed),
  FOREIGN KEY (source, reaction) REFERENCES pgreflex.reactions ON DELETE CASCADE ON UPDATE CASCADE
);
