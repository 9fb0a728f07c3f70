package io.pgreflex.query.plan;

import io.pgreflex.event.Relation;
import io.pgreflex.query.expression.ExpressionTypes;
import io.pgreflex.query.operator.PartialAggregate;
import io.pgreflex.query.operator.ScanOperator;
import io.pgreflex.query.state.PackedRow;
import io.pgreflex.query.state.RowStore;
import io.pgreflex.value.ColumnDefinition;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A table as one query keeps it: its key and the columns that are used, and the scans on it. */
public final class QueryTable {
  /** A pseudo-column for when the row last changed. No real column has an empty name. */
  public static final ColumnDefinition CHANGED = new ColumnDefinition("", ExpressionTypes.INTEGER);

  private final Relation relation;
  private final RowStore rows;
  private final List<ColumnDefinition> columns = new ArrayList<>();
  private final List<ScanOperator> scans = new ArrayList<>();
  private int occurrences;
  private @Nullable PartialAggregate sums;

  QueryTable(Relation relation, RowStore rows) {
    this.relation = relation;
    this.rows = rows;
    rows.setFollower(this::load);
    relation.key().forEach(index -> use(relation.columns().get(index)));
  }

  public Relation relation() {
    return relation;
  }

  public RowStore rows() {
    return rows;
  }

  /** Null unless the {@link #rows} are sums, in place of the table's own rows. */
  public @Nullable PartialAggregate sums() {
    return sums;
  }

  /** The layout of a packed row, starting with the key. */
  public List<ColumnDefinition> columns() {
    return columns;
  }

  /** Passes a row that enters or leaves to every scan, and returns whether any accepted it. */
  public boolean send(byte[] row, int sign) {
    boolean matters = false;
    for (int i = 0; i < scans.size(); i++) {
      matters |= scans.get(i).accept(row, sign);
    }
    return matters;
  }

  /** What {@link #send} would return, without any effect. */
  public boolean wants(byte[] row) {
    return scans.stream().anyMatch(scan -> scan.wants(row));
  }

  /** Marks the column as kept, and returns its index in a packed row. */
  int use(ColumnDefinition column) {
    if (!columns.contains(column)) {
      columns.add(column);
    }
    return columns.indexOf(column);
  }

  void keepOnly(PartialAggregate partial) {
    sums = partial;
    partial.saveTo(rows);
  }

  void sendSaved() {
    rows.forEach(row -> load(row, 1));
  }

  void save() {
    if (sums != null) {
      sums.save();
    }
  }

  int scans() {
    return scans.size();
  }

  int nextOccurrence() {
    return occurrences++;
  }

  void feed(ScanOperator scan) {
    scans.add(scan);
  }

  /** The kept columns of a row by name, as text. */
  Map<String, @Nullable String> describe(byte[] row) {
    List<@Nullable String> texts = PackedRow.texts(row);
    Map<String, @Nullable String> named = new LinkedHashMap<>();
    for (int i = 0; i < columns.size(); i++) {
      named.put(columns.get(i).name(), texts.get(i));
    }
    named.remove(CHANGED.name());
    return named;
  }

  List<String> columnNames() {
    return columns.stream()
        .filter(column -> !column.equals(CHANGED))
        .map(ColumnDefinition::name)
        .toList();
  }

  private void load(byte[] row, int sign) {
    if (sums != null) {
      sums.load(row, sign);
    } else {
      var unused = send(row, sign);
    }
  }
}
