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

ALTER TABLE pgreflex.sources
  -- The source's note of the last transaction before the position.
  ADD last_commit text NOT NULL DEFAULT '',
  -- Why the source must not go on from the position, if that was found while it ran.
  ADD gap text,
  -- Whether a run may have delivered more than it saved, as it does until it has ended in order.
  ADD delivering boolean NOT NULL DEFAULT false;
