package io.pgreflex.postgres.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.pgreflex.fault.FailureCode;
import io.pgreflex.fault.Fault;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Maps PostgreSQL's errors to failure codes. */
public final class PostgresFailures {
  /** Applies to the codes that start with {@code prefix}. The first match wins. */
  private record Rule(String prefix, FailureCode code) {}

  private static final List<Rule> RULES =
      List.of(
          new Rule("28", FailureCode.LOGIN_REFUSED),
          new Rule("3D", FailureCode.NO_DATABASE),
          new Rule("42501", FailureCode.NO_PRIVILEGE),
          new Rule("42883", FailureCode.NO_ROUTINE),
          new Rule("42P01", FailureCode.NO_TABLE),
          new Rule("42", FailureCode.BAD_SETUP),
          new Rule("3F", FailureCode.NO_SCHEMA),
          new Rule("0A", FailureCode.BAD_SETUP),
          new Rule("2D", FailureCode.BAD_SETUP),
          new Rule("55000", FailureCode.BAD_SETUP),
          // A statement that runs into its time-out is the event's fault. A wait for a lock is not,
          // and has another code.
          new Rule("57014", FailureCode.BAD_DATA),
          // The code of any error that names none. PostGIS refuses a bad geometry with it.
          new Rule("XX000", FailureCode.BAD_DATA),
          new Rule("55P03", FailureCode.LOCK_CONFLICT),
          new Rule("40P01", FailureCode.LOCK_CONFLICT),
          new Rule("08", FailureCode.UNAVAILABLE),
          new Rule("25", FailureCode.UNAVAILABLE),
          new Rule("40", FailureCode.UNAVAILABLE),
          new Rule("53", FailureCode.UNAVAILABLE),
          new Rule("55", FailureCode.UNAVAILABLE),
          new Rule("57", FailureCode.UNAVAILABLE),
          new Rule("58", FailureCode.UNAVAILABLE),
          new Rule("XX", FailureCode.UNAVAILABLE),
          new Rule("", FailureCode.BAD_DATA));

  private PostgresFailures() {}

  /** Reads the body of an ErrorResponse. Its detail is left out, as it may quote a row. */
  public static Fault ofResponse(ByteBuffer body) {
    Map<Character, String> fields = fields(body);
    Fault fault = of(fields.getOrDefault('C', ""), fields.getOrDefault('M', ""));
    // A procedure raises 40001 for a row that it finds out of date, which waiting does not cure.
    boolean suspect = fault.kind() == Fault.Kind.SETUP || fault.sqlState().equals("40001");
    return suspect && isAboutValue(fields)
        ? new Fault(FailureCode.VALUE_REFUSED, fault.problem(), "", fault.sqlState())
        : fault;
  }

  /**
   * Whether the server got past the statement and refused a value: a policy's WITH CHECK, a RAISE,
   * or the syntax of a value such as a tsquery. An error in a statement's own syntax has a
   * position.
   */
  private static boolean isAboutValue(Map<Character, String> fields) {
    String routine = fields.getOrDefault('R', "");
    boolean inStatement =
        fields.containsKey('P') || fields.containsKey('p') || routine.equals("exec_parse_message");
    return routine.equals("ExecWithCheckOptions")
        || routine.equals("exec_stmt_raise")
        || (!inStatement && List.of("42601", "42602").contains(fields.get('C')));
  }

  public static Map<Character, String> fields(ByteBuffer body) {
    Map<Character, String> fields = new HashMap<>();
    for (String field : UTF_8.decode(body).toString().split("\0", -1)) {
      if (!field.isEmpty()) {
        fields.put(field.charAt(0), field.substring(1));
      }
    }
    return fields;
  }

  public static Fault of(String sqlState, String message) {
    Rule rule =
        RULES.stream().filter(r -> sqlState.startsWith(r.prefix())).findFirst().orElseThrow();
    return new Fault(
        rule.code(), message + " (SQLSTATE " + sqlState + ").", rule.code().remedy(), sqlState);
  }
}
