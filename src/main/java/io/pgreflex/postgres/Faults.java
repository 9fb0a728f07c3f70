package io.pgreflex.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.pgreflex.fault.Fault;
import io.vertx.pgclient.PgException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The one table that takes PostgreSQL's errors to what the host does and what it advises. */
public final class Faults {
  /** Applies to the codes that start with {@code prefix}. The first match wins. */
  private record Rule(String prefix, Fault.Kind kind, String remedy) {}

  private static final List<Rule> RULES =
      List.of(
          setup("28", "Check the user and the password, and the server's pg_hba.conf."),
          setup("3D", "Check the database's name, or create it."),
          setup("42501", "Grant the privilege to the role that pgreflex connects as."),
          setup("42883", "Create it, or correct its name and arguments."),
          setup("42P01", "Create it, or correct its name and schema."),
          setup("42", ""),
          setup("3F", "Create it, or correct its name."),
          setup("0A", ""),
          setup("2D", ""),
          setup("55000", ""),
          // A statement that runs into its time-out is the event's own doing; waiting for a lock is
          // not, and has another code.
          new Rule("57014", Fault.Kind.DATA, ""),
          // The code of any error that names none. PostGIS refuses a bad geometry with it.
          new Rule("XX000", Fault.Kind.DATA, ""),
          outage("08"),
          outage("25"),
          outage("40"),
          outage("53"),
          outage("55"),
          outage("57"),
          outage("58"),
          outage("XX"),
          new Rule("", Fault.Kind.DATA, ""));

  private Faults() {}

  /** Reads the body of an ErrorResponse. Its detail is left out, as it may quote a row. */
  public static Fault ofResponse(ByteBuffer body) {
    Map<Character, String> fields = fields(body);
    return of(fields.getOrDefault('C', ""), fields.getOrDefault('M', ""));
  }

  static Map<Character, String> fields(ByteBuffer body) {
    Map<Character, String> fields = new HashMap<>();
    for (String field : UTF_8.decode(body).toString().split("\0", -1)) {
      if (!field.isEmpty()) {
        fields.put(field.charAt(0), field.substring(1));
      }
    }
    return fields;
  }

  static Fault ofConnecting(Endpoint endpoint, Throwable failure) {
    String place = "Cannot connect to " + endpoint;
    if (failure instanceof PgException refusal) {
      Fault fault = of(refusal.getSqlState(), refusal.getErrorMessage()).in(place);
      // No event is to blame here, and some poolers say XX000 of all their troubles.
      return fault.kind() == Fault.Kind.DATA ? Fault.outage(fault.problem()) : fault;
    }
    String reason = String.valueOf(failure.getMessage()).replaceFirst("\\.$", "");
    // Vert.x drops the cause of a failed handshake.
    if (reason.contains("SSL handshake failed") && endpoint.verifiesServer()) {
      return new Fault(
          Fault.Kind.SETUP,
          place + ": the TLS handshake failed, as it does when the certificate is not accepted.",
          "Name the server's certificate authority in sslRootCert or PGSSLROOTCERT, and use a host"
              + " name that its certificate has.");
    }
    // The SCRAM client refuses before the server can.
    if (reason.contains("'password' must not be empty")) {
      return new Fault(
          Fault.Kind.SETUP,
          place + ": the server asks for a password.",
          "Give it in the dsn, in password, or in PGPASSWORD.");
    }
    if (reason.contains("does not handle SSL")) {
      return new Fault(
          Fault.Kind.SETUP,
          place + ": the server does not offer TLS.",
          "Set ssl = on in the server, or sslMode: disable here.");
    }
    return new Fault(
        Fault.Kind.OUTAGE,
        place + ": " + reason + ".",
        "Check the host and the port, and that the server is running.");
  }

  private static Fault of(String sqlState, String message) {
    Rule rule =
        RULES.stream().filter(r -> sqlState.startsWith(r.prefix())).findFirst().orElseThrow();
    return new Fault(
        rule.kind(), message + " (SQLSTATE " + sqlState + ").", rule.remedy(), sqlState);
  }

  private static Rule setup(String prefix, String remedy) {
    return new Rule(prefix, Fault.Kind.SETUP, remedy);
  }

  private static Rule outage(String prefix) {
    return new Rule(prefix, Fault.Kind.OUTAGE, "");
  }
}
