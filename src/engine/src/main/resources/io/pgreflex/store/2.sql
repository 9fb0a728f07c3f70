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

ALTER TABLE pgreflex.sources
  -- Null unless it was renamed. Its slot, publications and event ids keep the first id.
  ADD first_id text,
  -- For a query over several sources that was renamed: their ids, in the order of first_id.
  ADD members text,
  -- The id at the top of the config that last ran it, and what it read then, one item a line.
  ADD config text,
  ADD databases text,
  ADD tracked text,
  -- When a standby that would read those databases last found the active host stopped.
  ADD wanted_at timestamptz;

-- An orphaned entry has left the config. A forgotten one waits for the active host to remove it.
ALTER TABLE pgreflex.queries
  ADD orphaned boolean NOT NULL DEFAULT false,
  ADD forgotten boolean NOT NULL DEFAULT false;

ALTER TABLE pgreflex.reactions
  ADD orphaned boolean NOT NULL DEFAULT false,
  ADD forgotten boolean NOT NULL DEFAULT false,
  -- The room for its backlog while it is orphaned, and whether that ran out.
  ADD backlog_limit bigint NOT NULL DEFAULT 1073741824,
  ADD overflowed boolean NOT NULL DEFAULT false,
  ADD ignores_own_writes boolean NOT NULL DEFAULT false,
  -- Whether it keeps rows, and ran without being given the existing ones.
  ADD unfilled boolean NOT NULL DEFAULT false,
  -- What it followed once and follows no longer.
  ADD former_feeds text NOT NULL DEFAULT '',
  -- What its source stopped capturing while it followed it, one item a line.
  ADD untracked text,
  -- Where and what it writes, with no secret.
  ADD target text,
  -- Its earlier targets: those that it has left, and those of them that events have since bypassed.
  ADD left_targets text[] NOT NULL DEFAULT '{}',
  ADD bypassed_targets text[] NOT NULL DEFAULT '{}';

-- The names that outlast a query's rename: that of a reaction's kept table, and with an empty
-- reaction that of its stored events.
CREATE TABLE pgreflex.query_names (
  source text REFERENCES pgreflex.sources ON DELETE CASCADE,
  query text,
  reaction text,
  name text NOT NULL,
  PRIMARY KEY (source, query, reaction)
);

-- The other sources of a source's config, which may keep their state in other databases.
CREATE TABLE pgreflex.siblings (
  source text REFERENCES pgreflex.sources ON DELETE CASCADE,
  id text,
  state text NOT NULL,
  PRIMARY KEY (source, id)
);

-- Our own copy of the positions that a broker keeps for a shared source, such as a group's offsets.
CREATE TABLE pgreflex.shared_positions (
  source text REFERENCES pgreflex.sources ON DELETE CASCADE,
  part text,
  position text NOT NULL,
  PRIMARY KEY (source, part)
);

-- The ticks and the times that a source's queries were given, which a replay must give them again.
CREATE TABLE pgreflex.clock_readings (
  source text REFERENCES pgreflex.sources ON DELETE CASCADE,
  position pgreflex.position,
  micros bigint NOT NULL,
  limit_micros bigint NOT NULL,
  tick boolean NOT NULL,
  PRIMARY KEY (source, position)
);

-- A session of the console that was signed out, until its cookie has expired.
CREATE TABLE pgreflex.sign_outs (
  session text PRIMARY KEY,
  expires timestamptz NOT NULL
);

-- The lease of a host behind a pooler, where an advisory lock would outlive the host.
CREATE TABLE pgreflex.leases (
  source text PRIMARY KEY,
  holder uuid NOT NULL,
  renewed timestamptz NOT NULL DEFAULT clock_timestamp(),
  commits bigint NOT NULL DEFAULT 0
);
