package io.pgreflex.query;

import static java.util.stream.Collectors.joining;

import io.pgreflex.event.ForeignKey;
import io.pgreflex.event.Relation;
import io.pgreflex.fault.SpellingHints;
import io.pgreflex.query.cypher.TextRange;
import io.pgreflex.query.plan.QueryCatalog;
import io.pgreflex.query.plan.QueryCatalog.JoinPath;
import io.pgreflex.value.ColumnDefinition;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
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
      Function<Relation, String> name = label.contains(".") ? Relation::label : Relation::name;
      String hint = SpellingHints.hint(label, definition.tables().stream().map(name).toList());
      String sources = String.join(" and ", definition.sources());
      throw at.error("There is no table %s among those of %s. %s".formatted(label, sources, hint));
    } else if (found.size() > 1) {
      String choices = found.stream().map(QuerySchema::fullName).collect(joining(" or "));
      throw at.error("Several tables are called %s. Write %s.".formatted(label, choices));
    }
    named.add(found.get(0));
    return found.get(0);
  }

  @Override
  public ColumnDefinition column(Relation table, String name, TextRange at) {
    int index = table.indexOf(name);
    if (index < 0) {
      String hint = SpellingHints.hint(name, table.columnNames());
      throw at.error(table.label() + " has no column " + name + ". " + hint);
    }
    return table.columns().get(index);
  }

  @Override
  public boolean mayKeepOnlySums() {
    return definition.mayKeepOnlySums();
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
      Stream<String> joins = definition.joins().stream().map(DeclaredJoin::id);
      Stream<String> keys = definition.keys().stream().map(ForeignKey::name);
      String hint = SpellingHints.hint(type, Stream.concat(joins, keys).toList());
      throw at.error("There is no join or foreign key called " + type + ". " + hint);
    }
    return paths;
  }

  // An arrow points from an earlier key to a later one.
  private List<JoinPath> declared(DeclaredJoin join, TextRange at) {
    List<JoinPath> paths = new ArrayList<>();
    for (int i = 0; i < join.keys().size(); i++) {
      DeclaredJoin.Key from = join.keys().get(i);
      for (DeclaredJoin.Key to : join.keys().subList(i + 1, join.keys().size())) {
        Relation start = table(from.label(), at);
        Relation end = table(to.label(), at);
        paths.add(new JoinPath(start, List.of(from.property()), end, List.of(to.property())));
      }
    }
    return paths;
  }

  private static String fullName(Relation table) {
    return table.feed() + "." + table.label();
  }
}
