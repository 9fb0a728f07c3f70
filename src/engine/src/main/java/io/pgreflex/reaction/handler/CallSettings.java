package io.pgreflex.reaction.handler;

import io.pgreflex.fault.FailureCode;
import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.HostClock;
import io.pgreflex.pipeline.IntervalTimer;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Keeps what one call sets, by {@code SET LOCAL} or {@code set_config}, from the next call of the
 * same transaction. That costs a round trip for each call, so it begins once a call has been seen
 * to change a setting. A reaction has one of these.
 */
final class CallSettings {
  private static final Duration SEARCH_INTERVAL = Duration.ofSeconds(10);
  // The server does not list custom settings. These are the ones that the database's objects name.
  private static final String CUSTOM_NAMES =
      """
      SELECT quote_literal(ARRAY(
        SELECT DISTINCT lower((regexp_matches(code, '(?:current_setting|set_config)[( ]+''+([[:alnum:]_]+[.][[:alnum:]_.]+)', 'gi'))[1]) FROM (
          SELECT coalesce(pg_get_function_sqlbody(oid), prosrc) FROM pg_proc WHERE oid >= 16384
          UNION ALL SELECT concat(pg_get_expr(polqual, polrelid), pg_get_expr(polwithcheck, polrelid)) FROM pg_policy WHERE concat(polqual, polwithcheck) ~ '%1$s'
          UNION ALL SELECT pg_get_expr(adbin, adrelid) FROM pg_attrdef WHERE adbin::text ~ '%1$s'
          UNION ALL SELECT pg_get_ruledef(oid) FROM pg_rewrite WHERE oid >= 16384 AND ev_action::text ~ '%1$s') objects (code)))"""
          // The two forms of current_setting. Printing an expression locks its table.
          .formatted(":funcid (2077|3294) ");
  // We change lock_timeout ourselves, and a transaction's mode cannot be set back.
  private static final String READ =
      """
      SELECT quote_literal(jsonb_object_agg(name, coalesce(current_setting(name, true), ''))) FROM (
        SELECT name FROM pg_settings WHERE context = 'user' AND name !~ '^(lock_timeout|transaction_)'
        UNION ALL SELECT unnest(%s::text[] || '{role, session_replication_role}')) names""";
  private static final String RESTORE =
      "SELECT set_config(key, value, true) FROM jsonb_each_text(%s) WHERE coalesce(current_setting(key, true), '') <> value";

  private final IntervalTimer search = new IntervalTimer(SEARCH_INTERVAL, HostClock.SYSTEM);
  private @Nullable String customNames;
  private volatile boolean areChanged;

  /** The settings with which one transaction began. */
  final class Initial {
    private final Function<String, Optional<String>> execute;
    private final String restore;
    private boolean checksEachCall = areChanged;
    private boolean hasHadCall;
    private int uncheckedCalls;

    private Initial(Function<String, Optional<String>> execute) {
      this.execute = execute;
      restore =
          RESTORE.formatted(execute.apply(READ.formatted(customNames(execute))).orElseThrow());
    }

    void afterCall() {
      uncheckedCalls++;
      if (checksEachCall || !hasHadCall) {
        restore();
      }
      hasHadCall = true;
    }

    /** Throws if a call may have run with the settings of another. */
    void beforeCommit() {
      if (uncheckedCalls > 0) {
        restore();
      }
    }

    private void restore() {
      boolean isLate = uncheckedCalls > 1;
      uncheckedCalls = 0;
      if (execute.apply(restore).isPresent()) {
        areChanged = true;
        checksEachCall = true;
        if (isLate) {
          throw new Fault(
              FailureCode.OUT_OF_DATE,
              "A call has changed a setting. The calls are repeated, each with its own settings.");
        }
      }
    }
  }

  /** {@code execute} runs a statement in the transaction, and returns its first value. */
  Initial read(Function<String, Optional<String>> execute) {
    return new Initial(execute);
  }

  private synchronized String customNames(Function<String, Optional<String>> execute) {
    if (search.isDue() || customNames == null) {
      customNames = execute.apply(CUSTOM_NAMES).orElseThrow();
    }
    return customNames;
  }
}
