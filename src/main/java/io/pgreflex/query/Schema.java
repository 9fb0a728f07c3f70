package io.pgreflex.query;

import static java.util.stream.Collectors.joining;

import io.pgreflex.event.ForeignKey;
import io.pgreflex.event.Relation;
import io.pgreflex.fault.Spelling;
import io.pgreflex.query.cypher.Place;
import io.pgreflex.query.plan.Catalog;
import io.pgreflex.value.Column;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The tables, joins and foreign keys that a query may name. It notes the tables that it hands out.
 */
final class Schema implements Catalog {
  private final Definition definition;
  private final Set<Relation> named = new HashSet<>();

  Schema(Definition definition) {
    this.definition = definition;
  }

  /** With just the tables that have been named, which is enough to compile the query again. */
  Definition used() {
    return definition.only(table -> named.stream().anyMatch(table::isSameTable));
  }

  @Override
  public Relation table(String label, Place at) {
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
                  label, String.join(" and ", definition.sources()), Spelling.hint(label, known)));
    } else if (found.size() > 1) {
      throw at.error(
          "Several tables are called %s. Write %s."
              .formatted(label, found.stream().map(Schema::fullName).collect(joining(" or "))));
    }
    named.add(found.get(0));
    return found.get(0);
  }

  @Override
  public Column column(Relation table, String name, Place at) {
    int index = table.indexOf(name);
    if (index < 0) {
      List<String> known = table.columns().stream().map(Column::name).toList();
      throw at.error(table.label() + " has no column " + name + ". " + Spelling.hint(name, known));
    }
    return table.columns().get(index);
  }

  @Override
  public boolean followsTypes() {
    return definition.followsTypes();
  }

  @Override
  public List<Route> routes(String type, Place at) {
    List<Route> routes = new ArrayList<>();
    definition.joins().stream()
        .filter(join -> join.id().equals(type))
        .forEach(join -> routes.addAll(declared(join, at)));
    if (routes.isEmpty()) {
      definition.keys().stream()
          .filter(key -> key.name().equals(type))
          .map(
              key ->
                  new Route(
                      table(fullName(key.from()), at),
                      key.columns(),
                      table(fullName(key.to()), at),
                      key.referenced()))
          .forEach(routes::add);
    }
    if (routes.isEmpty()) {
      List<String> known =
          Stream.concat(
                  definition.joins().stream().map(Join::id),
                  definition.keys().stream().map(ForeignKey::name))
              .toList();
      throw at.error(
          "There is no join or foreign key called " + type + ". " + Spelling.hint(type, known));
    }
    return routes;
  }

  // An arrow points from an earlier key to a later one.
  private List<Route> declared(Join join, Place at) {
    List<Route> routes = new ArrayList<>();
    for (int i = 0; i < join.keys().size(); i++) {
      Join.Key from = join.keys().get(i);
      for (Join.Key to : join.keys().subList(i + 1, join.keys().size())) {
        routes.add(
            new Route(
                table(from.label(), at),
                List.of(from.property()),
                table(to.label(), at),
                List.of(to.property())));
      }
    }
    return routes;
  }

  private static String fullName(Relation table) {
    return table.feed() + "." + table.label();
  }
}
