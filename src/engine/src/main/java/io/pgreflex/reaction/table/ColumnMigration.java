package io.pgreflex.reaction.table;

import static java.util.Objects.requireNonNull;

import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.KeptTables;
import io.pgreflex.pipeline.TableDefinition;
import io.pgreflex.pipeline.TableLayout;
import io.pgreflex.postgres.Session;
import io.pgreflex.postgres.Sql;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** Gives a kept table the columns that its source has now, in an open transaction. */
final class ColumnMigration {
  private static final Logger LOG = Logger.getLogger(ColumnMigration.class);

  /** By the names that the table's columns had, those that they have now. */
  final Map<String, String> renamed = new HashMap<>();

  /** The columns that are no longer written, under their new names. */
  final List<String> retired = new ArrayList<>();

  /** Whether some column's values are not the source's. */
  boolean lacksValues;

  private final Session session;
  private final TargetTypes types;
  private final TableLayout layout;
  private final TableDefinition source;
  private final @Nullable SourceNote note;
  private final boolean adopts;
  private final boolean isRefillable;
  private TargetTable table;

  /** {@code note} is null for a table that was never fitted, or only by release 0.1.0. */
  ColumnMigration(
      TargetTypes types,
      TargetTable table,
      KeptTables.Wanted wanted,
      TableDefinition source,
      @Nullable SourceNote note,
      boolean adopts) {
    this.adopts = adopts;
    this.session = types.session();
    this.types = types;
    this.table = table;
    this.layout = wanted.layout();
    this.isRefillable = wanted.isRefillable();
    this.source = source;
    this.note = note;
  }

  /** Returns the table as it is then. */
  TargetTable run() {
    List<SourceNote.Column> gone = new ArrayList<>(note == null ? List.of() : note.columns());
    source.columns().forEach(column -> gone.remove(former(column)));
    gone.removeIf(column -> table.column(column.name()) == null);
    // A view must not go on showing the old column where another has taken its name.
    List<String> succeeded =
        gone.stream()
            .map(SourceNote.Column::name)
            .filter(
                name -> source.columns().stream().anyMatch(column -> column.name().equals(name)))
            .toList();
    new DependentViews(session, table.name(), succeeded)
        .around(
            () -> {
              gone.forEach(this::retire);
              rename();
              dropOutdatedExpressions();
              retype();
              add();
            });
    followTypes();
    return table;
  }

  private void retire(SourceNote.Column gone) {
    String name = gone.name();
    if (requireNonNull(table.column(name)).expression() != null) {
      alter("DROP " + Sql.identifier(name));
      return;
    }
    String kept =
        IntStream.iterate(1, n -> n + 1)
            .mapToObj(n -> Sql.truncated("dropped" + (n == 1 ? "" : n) + "_" + name))
            .filter(free -> table.column(free) == null)
            .findFirst()
            .orElseThrow();
    List<String> views = new DependentViews(session, table.name(), List.of(name)).names();
    LOG.warnf(
        "The source has dropped or replaced the column %s, so %s renames it to %s and no longer writes it.%s",
        name,
        table.name(),
        kept,
        views.isEmpty() ? "" : " These views still show them: " + String.join(", ", views) + ".");
    alter("RENAME %s TO %s".formatted(Sql.identifier(name), Sql.identifier(kept)));
    alter(
        "ALTER %1$s DROP IDENTITY IF EXISTS, ALTER %1$s DROP DEFAULT"
            .formatted(Sql.identifier(kept)));
    renamed.put(name, kept);
    retired.add(kept);
  }

  /** Columns may have swapped their names, so all give them up first. */
  private void rename() {
    List<String> first = new ArrayList<>();
    List<String> then = new ArrayList<>();
    for (TableDefinition.Column column : source.columns()) {
      SourceNote.Column was = former(column);
      if (was != null && !was.name().equals(column.name()) && table.column(was.name()) != null) {
        String interim = "pgreflex_" + column.number();
        first.add(table.alter() + "RENAME %s TO %s".formatted(Sql.identifier(was.name()), interim));
        then.add(
            table.alter() + "RENAME %s TO %s".formatted(interim, Sql.identifier(column.name())));
        renamed.put(was.name(), column.name());
      }
    }
    first.addAll(then);
    apply(first);
  }

  private void dropOutdatedExpressions() {
    for (TableDefinition.Column column : source.columns()) {
      SourceNote.Column was = former(column);
      TargetTable.Column actual = table.column(column.name());
      if (actual == null
          || actual.expression() == null
          || was == null
          || was.expression() == null) {
        continue;
      }
      requireReplacedFunctions(was, column);
      boolean follows =
          was.type().equals(column.type())
              && was.functions().equals(column.functions())
              && (was.expression().equals(column.expression())
                  || actual.expression().equals(column.expression()));
      if (!follows) {
        alter(
            (column.expression() == null ? "ALTER %s DROP EXPRESSION" : "DROP %s")
                .formatted(Sql.identifier(column.name())));
      }
    }
  }

  /** The source's code is not ours to run in the target. */
  private void requireReplacedFunctions(SourceNote.Column was, TableDefinition.Column column) {
    String same =
        "SELECT FROM pg_proc WHERE oid = to_regprocedure($1::text) AND %s = $2"
            .formatted(TableDefinition.FUNCTION_HASH);
    column
        .functions()
        .forEach(
            (function, hash) -> {
              if (!hash.equals(was.functions().getOrDefault(function, hash))
                  && session.query(same, function, hash).isEmpty()) {
                throw Fault.setup(
                    "The source has replaced %s, with which %s computes its column %s."
                        .formatted(function, table.name(), column.name()),
                    "Replace that function in the target too. The column is then computed anew.");
              }
            });
  }

  /** A type that the user has chosen is left alone. One that was the source's goes on being so. */
  private void retype() {
    for (TableDefinition.Column column : source.columns()) {
      SourceNote.Column was = former(column);
      TargetTable.Column actual = table.column(column.name());
      if (actual == null || actual.expression() != null || !isStreamed(column)) {
        continue;
      }
      boolean hasOtherBase = note != null && note.hasOtherBase(column);
      if (actual.type().equals(column.type()) && !hasOtherBase) {
        continue;
      }
      boolean follows =
          was == null
              ? actual.ours() && !actual.type().equals(builtIn(column))
              : (actual.ours() || actual.type().equals(was.type()))
                  && (hasOtherBase || !was.type().equals(column.type()));
      String type = follows ? types.of(column, builtIn(column)) : actual.type();
      if (!type.equals(actual.type())) {
        new DependentViews(session, table.name(), List.of(column.name()))
            .around(() -> retype(column, type));
        lacksValues = true;
      }
    }
  }

  /** The values need only be a start, as the table is compared with the source afterwards. */
  private void retype(TableDefinition.Column column, String type) {
    String name = Sql.identifier(column.name());
    String retype = "ALTER %s TYPE %s USING ".formatted(name, type);
    String noDefault = "ALTER %s DROP DEFAULT, ".formatted(name);
    boolean converted =
        Stream.of(retype + name + "::" + type, noDefault + retype + name + "::text::" + type)
            .anyMatch(change -> session.attempt(table.alter() + change).isEmpty());
    if (converted) {
      table = TargetTable.of(session, table.name());
    } else if (!isRefillable) {
      throw Fault.setup(
          "The source's column %s is now of the type %s, and the values in %s cannot be cast to that."
              .formatted(column.name(), type, table.name()),
          "Convert them: %s%s...; It then goes on by itself.".formatted(table.alter(), retype));
    } else if (table
        .primaryKey()
        .filter(key -> key.columns().contains(column.name()))
        .isPresent()) {
      retire(new SourceNote.Column(column.number(), column.name(), type, true, null, Map.of()));
    } else {
      alter("ALTER %s DROP NOT NULL, ".formatted(name) + noDefault + retype + "NULL");
    }
  }

  private void add() {
    List<String> plain = new ArrayList<>();
    List<String> generated = new ArrayList<>();
    for (TableDefinition.Column column : source.columns()) {
      TargetTable.Column actual = table.column(column.name());
      boolean isNew =
          note != null && note.identity().equals(layout.identity()) && former(column) == null;
      if (!isStreamed(column)) {
        addGenerated(column, actual).ifPresent(generated::add);
      } else if (actual == null) {
        String type = types.of(column, builtIn(column));
        String initial = isNew ? layout.initial().get(column.number()) : null;
        plain.add(
            TargetTable.addColumn(
                table.name(),
                column.name(),
                type + (initial == null ? "" : " DEFAULT " + Sql.literal(initial))));
        if (initial != null) {
          plain.add(table.alter() + "ALTER " + Sql.identifier(column.name()) + " DROP DEFAULT");
        }
        lacksValues |= !isNew;
      } else if (note != null && former(column) == null) {
        requireNoValues(actual, isNew ? layout.initial().get(column.number()) : null);
        lacksValues = true;
      }
    }
    plain.addAll(generated);
    apply(plain);
  }

  /**
   * The user may have added the column before the source did, or have one of their own by that
   * name.
   */
  private void requireNoValues(TargetTable.Column column, @Nullable String initial) {
    String name = Sql.identifier(column.name());
    String own =
        "SELECT FROM %s WHERE %s::text IS DISTINCT FROM %s::%s::text AND %2$s::text IS NOT NULL LIMIT 1"
            .formatted(
                table.name(), name, initial == null ? "NULL" : Sql.literal(initial), column.type());
    boolean isKey = layout.shape().keyNames().contains(column.name());
    if (!adopts && !isKey && !column.ours() && !session.script(own).isEmpty()) {
      throw Fault.setup(
          "The source has gained the column %s, and %s has values of its own under that name."
              .formatted(column.name(), table.name()),
          "To keep them, rename that column. To have them replaced, set them to NULL or set adopt: true.");
    }
  }

  /** The stream lacks such a column, so the target computes it too. */
  private Optional<String> addGenerated(
      TableDefinition.Column column, TargetTable.@Nullable Column actual) {
    String generated = "GENERATED ALWAYS AS (" + column.expression() + ") STORED";
    if (actual != null && actual.expression() == null) {
      throw Fault.setup(
          "The source generates its column %s and does not stream it, but %s has a plain one."
              .formatted(column.name(), table.name()),
          "Run: %sDROP %s; and it is added as %s."
              .formatted(table.alter(), Sql.identifier(column.name()), generated));
    }
    String builtIn = column.userTypes().isEmpty() ? column.type() : "text";
    return actual != null
        ? Optional.empty()
        : Optional.of(
            TargetTable.addColumn(
                table.name(), column.name(), types.of(column, builtIn) + " " + generated));
  }

  private void followTypes() {
    for (TableDefinition.Column column : source.columns()) {
      TargetTable.Column actual = table.column(column.name());
      if (actual != null && !actual.bareType().matches("text(\\[])?")) {
        column
            .userTypes()
            .forEach(
                type ->
                    types.follow(
                        type, note == null ? type : note.types().getOrDefault(type.sql(), type)));
      }
    }
  }

  private boolean isStreamed(TableDefinition.Column column) {
    return layout.numbers().contains(column.number());
  }

  private String builtIn(TableDefinition.Column column) {
    return layout.shape().columns().get(layout.numbers().indexOf(column.number())).type().name();
  }

  private SourceNote.@Nullable Column former(TableDefinition.Column column) {
    return note == null ? null : note.former(layout, column);
  }

  private void alter(String change) {
    apply(List.of(table.alter() + change));
  }

  private void apply(List<String> statements) {
    if (!statements.isEmpty()) {
      session.script(String.join("; ", statements));
      table = TargetTable.of(session, table.name());
    }
  }
}
