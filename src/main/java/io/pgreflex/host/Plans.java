package io.pgreflex.host;

import io.pgreflex.event.ForeignKey;
import io.pgreflex.event.Relation;
import io.pgreflex.query.Query;
import io.pgreflex.query.QuerySettings;
import io.pgreflex.source.postgres.Inspection;
import io.pgreflex.source.postgres.PostgresSourceSettings;
import java.util.ArrayList;
import java.util.List;

/** Compiles a config's queries against the tables as they are now, and changes nothing. */
public final class Plans {
  private Plans() {}

  /** A paragraph for each query. */
  public static List<String> explain(Blueprint blueprint) {
    return blueprint.queries().stream()
        .map(query -> "Query " + query.id() + "\n" + compile(query, blueprint).explain().indent(2))
        .toList();
  }

  static Query compile(QuerySettings query, Blueprint blueprint) {
    List<Relation> tables = new ArrayList<>();
    List<ForeignKey> keys = new ArrayList<>();
    for (Blueprint.Origin origin : blueprint.sources()) {
      if (query.sourceIds().contains(origin.id())
          && origin.settings() instanceof PostgresSourceSettings settings) {
        Inspection inspection = new Inspection(settings, origin.id());
        tables.addAll(inspection.tables());
        keys.addAll(inspection.foreignKeys());
      }
    }
    return Query.compile(query, tables, keys);
  }
}
