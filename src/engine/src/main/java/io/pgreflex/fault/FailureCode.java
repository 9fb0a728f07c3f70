package io.pgreflex.fault;

import io.pgreflex.fault.Fault.Kind;

/**
 * The table of all failures. Each code has a kind, which decides how it is handled, and a default
 * remedy. Test a fault's code, never its message.
 */
public enum FailureCode {
  UNAVAILABLE(Kind.OUTAGE, ""),
  UNREACHABLE(Kind.OUTAGE, "Check the host and the port, and that the server is running."),
  LOCK_CONFLICT(Kind.OUTAGE, "It yields to the session that holds the lock, and tries again."),
  POOL_EXHAUSTED(Kind.OUTAGE, "Speed up the reactions that hold them, or raise maxConnections."),
  EVERY_EVENT_FAILS(Kind.OUTAGE, "They are replayed as soon as one succeeds."),

  BAD_SETUP(Kind.SETUP, ""),
  THREAD_ENDED(Kind.SETUP, "Restart the host."),
  LOGIN_REFUSED(Kind.SETUP, "Check the user and the password, and the server's pg_hba.conf."),
  TLS_FAILED(Kind.SETUP, "Check sslmode and the certificates, here and in the server."),
  NO_DATABASE(Kind.SETUP, "Check the database's name, or create it."),
  NO_SCHEMA(Kind.SETUP, "Create it, or correct its name."),
  NO_TABLE(Kind.SETUP, "Create it, or correct its name and schema."),
  NO_ROUTINE(Kind.SETUP, "Create it, or correct its name and arguments."),
  NO_TOPIC(Kind.SETUP, "Create it, or correct its name."),
  TOPIC_FORBIDDEN(Kind.SETUP, "Add an ACL for the principal that pgreflex logs in as."),
  NO_PRIVILEGE(Kind.SETUP, "Grant the privilege to the role that pgreflex connects as."),
  /** A running host or another consumer holds what a command would change. */
  IN_USE(Kind.SETUP, "Stop it first."),
  /** A query has no room on the disk, or none in the heap for one value. Only that query stops. */
  NO_ROOM(Kind.SETUP, ""),
  /** A value was refused with an SQLSTATE that usually means bad set-up. Its event is parked. */
  VALUE_REFUSED(Kind.SETUP, ""),

  BAD_CONFIG(Kind.CONFIG, ""),
  OLD_VALUES_NOT_SENT(
      Kind.CONFIG, "Follow a query, which keeps old values. Or " + CommonRemedies.SET_FULL),
  /** A reaction keeps triggering itself. It stops until it is resumed. */
  LOOP(Kind.CONFIG, ""),

  BAD_DATA(Kind.DATA, ""),
  /** An event was parked. The fault's problem is the dead letter's reason. */
  EVENT_PARKED(Kind.DATA, ""),

  CHANGES_MISSED(Kind.GAP, ""),
  /** Only reading the stream shows this gap, so it is noted in the store for the resync. */
  STREAM_UNREADABLE(Kind.GAP, ""),

  OUT_OF_DATE(Kind.STALE, "");

  private final Kind kind;
  private final String remedy;

  FailureCode(Kind kind, String remedy) {
    this.kind = kind;
    this.remedy = remedy;
  }

  public Kind kind() {
    return kind;
  }

  public String remedy() {
    return remedy;
  }
}
