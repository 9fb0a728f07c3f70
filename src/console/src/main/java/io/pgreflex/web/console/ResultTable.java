package io.pgreflex.web.console;

import io.pgreflex.fault.Fault;
import io.pgreflex.host.monitor.HostMonitor;
import io.pgreflex.host.monitor.ResultPage;
import io.pgreflex.value.ColumnDefinition;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A page of a query's result.
 *
 * @param emptyText what to say if there are no rows
 */
record ResultTable(
    String extent, List<String> columns, List<Row> rows, String emptyText, List<PageAction> pager) {
  record Row(String id, List<RowDiff.Cell> values) {}

  private static final int ROWS = 20;
  private static final int MAX_VALUE = 300;

  static ResultTable of(HostMonitor monitor, EntryView query, @Nullable String after) {
    try {
      ResultPage page = monitor.result(query.id(), after, ROWS);
      boolean whole = page.rows().size() == page.total();
      return new ResultTable(
          (whole ? "" : page.rows().size() + " of ") + FigureText.count(page.total(), "row"),
          page.shape().columns().stream().map(ColumnDefinition::name).toList(),
          page.rows().stream().map(ResultTable::row).toList(),
          after == null
              ? "No row matches now. One appears here as soon as it does."
              : "There are no further rows.",
          PageAction.pager(query.url(), after == null, page.next()));
    } catch (Fault fault) {
      var pager = PageAction.pager(query.url(), after == null, null);
      return new ResultTable("", List.of(), List.of(), fault.getMessage(), pager);
    }
  }

  private static Row row(ResultPage.Row row) {
    var columns = IntStream.range(0, row.values().size());
    return new Row(
        row.id(), columns.mapToObj(i -> RowDiff.Cell.of(row.values(), i, MAX_VALUE)).toList());
  }
}
