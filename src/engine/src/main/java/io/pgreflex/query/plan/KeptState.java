package io.pgreflex.query.plan;

import io.pgreflex.event.SizeEstimate;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import org.apache.commons.io.FileUtils;

/**
 * A part of a query's state, for people to read.
 *
 * @param size says how large it is, from what the sources expect of their tables
 */
record KeptState(String what, String why, Function<SizeEstimate.Estimator, String> size) {
  static final String TO_FIND_MATCHES =
      "a change on the other side of its join must find its matches";

  private static final long ROW_BYTES = 84;
  private static final long INDEX_ENTRY_BYTES = 70;
  private static final long GROUP_BYTES = 340;

  static KeptState rows(QueryTable table, boolean sumsWouldDo) {
    List<String> names =
        table.columns().stream()
            .map(c -> c.equals(QueryTable.CHANGED) ? "(time of change)" : c.name())
            .toList();
    String why =
        sumsWouldDo
            ? "the table does not send old values. Under REPLICA IDENTITY FULL no row would be kept"
            : table.relation().wholeOldRow()
                ? "the result is computed from them, for new followers and for repairs"
                : "the table does not send old values";
    return new KeptState(
        "of "
            + table.relation().label()
            + ": "
            + (names.isEmpty() ? "no column" : String.join(", ", names)),
        why,
        sized(table, table.columnNames(), false, ROW_BYTES));
  }

  static KeptState sums(QueryTable table, List<String> by, boolean keepsRows) {
    String why =
        keepsRows
            ? "the join then needs no index of its rows"
            : "under REPLICA IDENTITY FULL they take the place of its rows";
    String what =
        "sums of "
            + table.relation().label()
            + (by.isEmpty() ? "" : " by " + String.join(", ", by));
    return new KeptState(
        what, why, by.isEmpty() ? any -> "one row" : sized(table, by, true, GROUP_BYTES));
  }

  static KeptState index(QueryTable table) {
    return new KeptState(
        "an index of " + table.relation().label(),
        TO_FIND_MATCHES,
        sized(table, table.columnNames(), false, INDEX_ENTRY_BYTES));
  }

  /** State whose size depends on what the steps before it give. */
  static KeptState of(String what, String why, String size) {
    return new KeptState(what, why, any -> size);
  }

  String describe(SizeEstimate.Estimator estimator) {
    return "Keeps %s\n  Why: %s\n  Size: %s\n".formatted(what, why, size.apply(estimator));
  }

  private static Function<SizeEstimate.Estimator, String> sized(
      QueryTable table, List<String> columns, boolean distinct, long overhead) {
    return estimator ->
        estimator
            .estimate(table.relation(), columns, distinct)
            .map(
                size ->
                    String.format(
                        Locale.ROOT,
                        "up to about %,d rows, %s",
                        size.rows(),
                        FileUtils.byteCountToDisplaySize(
                            size.rows() * (overhead + size.bytesPerRow()))))
            .orElse("not known");
  }
}
