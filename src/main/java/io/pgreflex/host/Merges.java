package io.pgreflex.host;

import io.pgreflex.source.postgres.PostgresSourceSettings;
import java.util.List;

/**
 * The names behind a query over several sources. A slot has one reader, so such a query reads each
 * source again, under an id that no config can contain.
 */
final class Merges {
  private Merges() {}

  static String id(String query, List<String> sources) {
    return query + "@" + String.join("+", sources);
  }

  /** The query of a merge, or a plain source itself. */
  static String ownerOf(String id) {
    return id.split("@", -1)[0];
  }

  /** The sources that a merge reads; none if the id is a plain source's. */
  static List<String> sourcesOf(String id) {
    int at = id.indexOf('@');
    return at < 0 ? List.of() : List.of(id.substring(at + 1).split("\\+", -1));
  }

  static Blueprint.Origin reader(Blueprint.Origin origin, String merge) {
    String id = origin.id() + "/" + merge;
    var own = (PostgresSourceSettings) origin.settings();
    boolean borrowsScope =
        own.tables().isEmpty() && own.schemas().isEmpty() && own.allTables() == null;
    var settings =
        new PostgresSourceSettings(
            own.connection(),
            own.tables(),
            own.schemas(),
            own.allTables(),
            own.operations(),
            null,
            borrowsScope ? own.publicationName() : null,
            own.tableKeys());
    return new Blueprint.Origin(id, settings, settings.create(id), origin.connection());
  }
}
