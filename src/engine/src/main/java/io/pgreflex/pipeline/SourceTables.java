package io.pgreflex.pipeline;

import io.pgreflex.event.ForeignKey;
import io.pgreflex.event.Relation;
import io.pgreflex.fault.FailureCode;
import io.pgreflex.fault.Fault;
import io.pgreflex.query.Query;
import io.pgreflex.query.QuerySettings;
import io.pgreflex.value.ColumnDefinition;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A source's tables at one moment, with the reasons why a query or a reaction may not fit them. */
public record SourceTables(List<Table> tables, List<ForeignKey> foreignKeys) {
  public static final SourceTables NONE = new SourceTables(List.of(), List.of());

  /**
   * @param shape that which its events would have
   * @param unreadable why its existing rows cannot be read; null if they can
   * @param flaw see {@link TableLayout#flaw}
   * @param listed see {@link TableLayout#listed}
   * @param uncaptured the columns that it has and its events lack, each with the reason
   * @param mayBeFull whether REPLICA IDENTITY FULL would leave its updates working
   */
  public record Table(
      Relation shape,
      @Nullable Fault unreadable,
      @Nullable Fault flaw,
      boolean listed,
      Map<ColumnDefinition, Fault> uncaptured,
      boolean mayBeFull) {}

  public List<Relation> shapes() {
    return tables.stream().map(Table::shape).toList();
  }

  public SourceTables plus(SourceTables other) {
    return new SourceTables(
        Stream.concat(tables.stream(), other.tables.stream()).toList(),
        Stream.concat(foreignKeys.stream(), other.foreignKeys.stream()).toList());
  }

  public SourceTables renamed(UnaryOperator<Relation> rename) {
    return new SourceTables(
        tables.stream()
            .map(
                t ->
                    new Table(
                        rename.apply(t.shape),
                        t.unreadable,
                        t.flaw,
                        t.listed,
                        t.uncaptured,
                        t.mayBeFull))
            .toList(),
        foreignKeys.stream().map(key -> key.renamed(rename)).toList());
  }

  /** Compiles a query over these tables, with no rows. */
  public Query compile(QuerySettings settings) {
    try {
      return Query.compile(settings, shapes(), foreignKeys);
    } catch (Fault e) {
      throw uncapturedColumnOf(settings).map(why -> why.in("Query " + settings.id())).orElse(e);
    }
  }

  /** Throws why the query's tables cannot be read, or its result could not stay right. */
  public void requireReadable(Query query) {
    for (Table table : tables) {
      Fault obstacle = table.flaw != null ? table.flaw : table.unreadable;
      if (obstacle != null && query.reads(table.shape)) {
        throw obstacle;
      }
    }
  }

  /** Returns the mismatch without any advice that would harm this table. */
  public Fault withSafeAdvice(Fault mismatch, Relation shape) {
    boolean harmful =
        mismatch.code() == FailureCode.OLD_VALUES_NOT_SENT
            && tables.stream().anyMatch(each -> each.shape.isSameTable(shape) && !each.mayBeFull);
    String remedy =
        "Follow a query, which keeps old values. Leave the table's replica identity as it is: not all of its columns are published.";
    return harmful ? new Fault(mismatch.code(), mismatch.problem(), remedy) : mismatch;
  }

  /** Finds the column without which the query fails, if it would compile with all of them. */
  private Optional<Fault> uncapturedColumnOf(QuerySettings settings) {
    if (!compilesWithAllBut(null, settings)) {
      return Optional.empty();
    }
    return tables.stream()
        .flatMap(table -> table.uncaptured.values().stream())
        .filter(why -> !compilesWithAllBut(why, settings))
        .findFirst();
  }

  /** Adds each uncaptured column to its table, except the one whose reason is {@code leftOut}. */
  private boolean compilesWithAllBut(@Nullable Fault leftOut, QuerySettings settings) {
    List<Relation> shapes = new ArrayList<>();
    for (Table table : tables) {
      Relation t = table.shape;
      List<ColumnDefinition> columns = new ArrayList<>(t.columns());
      table.uncaptured.keySet().stream()
          .filter(column -> !Objects.equals(table.uncaptured.get(column), leftOut))
          .forEach(columns::add);
      shapes.add(new Relation(t.feed(), t.schema(), t.name(), columns, t.key(), t.wholeOldRow()));
    }
    try {
      var unused = Query.compile(settings, shapes, foreignKeys);
      return true;
    } catch (Fault e) {
      return false;
    }
  }
}
