package io.pgreflex.postgres.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.pgreflex.fault.FailureCode;
import io.pgreflex.fault.Fault;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.lang3.StringUtils;

/** Maps PostgreSQL's errors to failure codes. */
public final class PostgresFailures {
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
    FailureCode code = code(sqlState);
    return new Fault(code, message + " (SQLSTATE " + sqlState + ").", code.remedy(), sqlState);
  }

  private static FailureCode code(String sqlState) {
    return switch (sqlState) {
      case "42501" -> FailureCode.NO_PRIVILEGE;
      case "42883" -> FailureCode.NO_ROUTINE;
      case "42P01" -> FailureCode.NO_TABLE;
      case "55000" -> FailureCode.BAD_SETUP;
      case "55P03", "40P01" -> FailureCode.LOCK_CONFLICT;
      // A statement's time-out is the event's fault. A lock's is not, and has another code.
      case "57014" -> FailureCode.BAD_DATA;
      // The code of any error that names none. PostGIS refuses a bad geometry with it.
      case "XX000" -> FailureCode.BAD_DATA;
      default -> codeOfClass(StringUtils.left(sqlState, 2));
    };
  }

  private static FailureCode codeOfClass(String errorClass) {
    return switch (errorClass) {
      case "28" -> FailureCode.LOGIN_REFUSED;
      case "3D" -> FailureCode.NO_DATABASE;
      case "3F" -> FailureCode.NO_SCHEMA;
      case "0A", "2D", "42" -> FailureCode.BAD_SETUP;
      case "08", "25", "40", "53", "55", "57", "58", "XX" -> FailureCode.UNAVAILABLE;
      default -> FailureCode.BAD_DATA;
    };
  }
}
