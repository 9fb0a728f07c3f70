package io.pgreflex.query;

import static java.util.stream.Collectors.joining;

import io.pgreflex.event.ForeignKey;
import io.pgreflex.event.Relation;
import io.pgreflex.fault.SpellingHints;
import io.pgreflex.query.cypher.TextRange;
import io.pgreflex.query.plan.QueryCatalog;
import io.pgreflex.value.ColumnDefinition;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** The tables, joins and foreign keys that a query may name. Records which tables it used. */
final class QuerySchema implements QueryCatalog {
  private final QueryDefinition definition;
  private final Set<Relation> named = new HashSet<>();

  QuerySchema(QueryDefinition definition) {
    this.definition = definition;
  }

  /** The definition with only the tables that were used, which suffices to compile it again. */
  QueryDefinition used() {
    return definition.only(table -> named.stream().anyMatch(table::isSameTable));
  }

  @Override
  public Relation table(String label, TextRange at) {
    List<Relation> found =
        definition.tables().stream()
            .filter(table -> List.of(table.name(), table.label(), fullName(table)).contains(label))
            .toList();
    if (found.isEmpty()) {
      List<String> known =
          definition.tables().stream()
              .map(label.contains(".") ? Relation::label : Relation::name)
              .toList();
      throw at.error(
          "There is no table %s among those of %s. %s"
              .formatted(
                  label,
                  String.join(" and ", definition.sources()),
                  SpellingHints.hint(label, known)));
    } else if (found.size() > 1) {
      throw at.error(
          "Several tables are called %s. Write %s."
              .formatted(
                  label, found.stream().map(QuerySchema::fullName).collect(joining(" or "))));
    }
    named.add(found.get(0));
    return found.get(0);
  }

  @Override
  public ColumnDefinition column(Relation table, String name, TextRange at) {
    int index = table.indexOf(name);
    if (index < 0) {

      throw at.error(
          table.label()
              + " has no column "
              + name
              + ". "
              + SpellingHints.hint(name, table.columnNames()));
    }
    return table.columns().get(index);
  }

  @Override
  public boolean followsTypes() {
    return definition.followsTypes();
  }

  @Override
  public List<JoinPath> paths(String type, TextRange at) {
    List<JoinPath> paths = new ArrayList<>();
    definition.joins().stream()
        .filter(join -> join.id().equals(type))
        .forEach(join -> paths.addAll(declared(join, at)));
    if (paths.isEmpty()) {
      for (ForeignKey key : definition.keys()) {
        if (key.name().equals(type)) {
          Relation from = table(fullName(key.from()), at);
          paths.add(
              new JoinPath(from, key.columns(), table(fullName(key.to()), at), key.referenced()));
        }
      }
    }
    if (paths.isEmpty()) {
      List<String> known =
          Stream.concat(
                  definition.joins().stream().map(DeclaredJoin::id),
                  definition.keys().stream().map(ForeignKey::name))
              .toList();
      throw at.error(
          "There is no join or foreign key called "
              + type
              + ". "
              + SpellingHints.hint(type, known));
    }
    return paths;
  }

  // An arrow points from an earlier key to a later one.
  private List<JoinPath> declared(DeclaredJoin join, TextRange at) {
    List<JoinPath> paths = new ArrayList<>();
    for (int i = 0; i < join.keys().size(); i++) {
      DeclaredJoin.Key from = join.keys().get(i);
      for (DeclaredJoin.Key to : join.keys().subList(i + 1, join.keys().size())) {
        paths.add(
            new JoinPath(
                table(from.label(), at),
                List.of(from.property()),
                table(to.label(), at),
                List.of(to.property())));
      }
    }
    return paths;
  }

  private static String fullName(Relation table) {
    return table.feed() + "." + table.label();
  }
}
