package io.pgreflex.source.postgres.check;

/** Who takes a table out of the publication of updates when it loses its replica identity. */
public enum WriteProtection {
  EVENT_TRIGGER,
  RUNNING_HOST,
  NOBODY
}
