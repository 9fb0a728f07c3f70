package io.pgreflex.pipeline;

import io.pgreflex.event.Relation;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;

/** The tables of a target that can be compared with the source, and so need only the difference. */
public interface KeptTables extends HeldKeys {
  /**
   * @param isAsked whether its rows are about to be read
   * @param isRefillable whether they may be
   */
  record Wanted(TableLayout layout, boolean isAsked, boolean isRefillable) {}

  /**
   * Makes, takes over or alters the tables, all or none, so that they accept changes.
   *
   * @param definitions see {@link Capture#definitions}. The sinks ask again when a row is refused
   * @param lacking told before the commit of those whose rows must be read, as they lack values
   */
  void fit(
      List<Wanted> tables,
      Function<List<Relation>, List<TableDefinition>> definitions,
      Consumer<List<Relation>> lacking);

  /** False until {@link #fit}, and again once a sink has found the table or its source altered. */
  boolean isFitted(Relation table);

  /** Makes the sinks pass over a table's events until it is fitted again. */
  void unfit(Relation table);

  /** Whether a fitted table's rows can be found by the source's key. If not, they are replaced. */
  boolean isComparable(Relation table);

  /** The rows of a fitted table, or of a query's result, whose only key is a row's identity. */
  HeldRows rowsOf(Relation table);

  /** Frees the connection, as is due after a failure too. The next call opens another. */
  void disconnect();
}
