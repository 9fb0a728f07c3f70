package io.pgreflex.reaction.table;

import static java.util.stream.Collectors.joining;

import io.pgreflex.pipeline.TableDefinition;
import io.pgreflex.pipeline.TableDefinition.UserType;
import io.pgreflex.postgres.Session;
import io.pgreflex.postgres.Sql;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/** Finds or makes in the target the enums, domains and extensions' types of a source's column. */
record TargetTypes(Session session, boolean isSourceDatabase) {
  private static final String FIND =
      """
      SELECT format_type(t.oid, NULL) FROM pg_type t JOIN pg_namespace n ON n.oid = typnamespace
      WHERE typname = $2 AND has_schema_privilege(n.oid, 'USAGE') AND (typtype = 'e') = $4
        AND ($5::text IS NULL OR typbasetype >= 16384 OR format_type(typbasetype, typtypmod) = $5) AND (nspname = $1 OR EXISTS (
        SELECT FROM pg_depend JOIN pg_extension x ON x.oid = refobjid
        WHERE classid = 'pg_type'::regclass AND objid = t.oid AND extname = $3))""";

  /** The column's type in the target, or else the built-in one that holds its values. */
  String of(TableDefinition.Column column, String builtIn) {
    // A copy in the same database would keep the application from dropping or altering its types.
    if (isSourceDatabase && !column.userTypes().isEmpty()) {
      return builtIn;
    }
    Map<String, String> names = new HashMap<>();
    for (UserType type : column.userTypes()) {
      Optional<String> found = find(type).or(() -> make(type, names));
      if (found.isEmpty()) {
        return builtIn;
      }
      names.put(type.sql(), found.get());
    }
    return column.userTypes().isEmpty() ? builtIn : renamed(column.type(), names);
  }

  /**
   * Alters the target's type of this name as the source's was altered since it was {@code former}.
   */
  void follow(UserType type, UserType former) {
    if (!isSourceDatabase && (type.labels() != null || !type.equals(former))) {
      find(type).ifPresent(name -> new TypeMigration(session, name, former, type).run());
    }
  }

  private Optional<String> find(UserType type) {
    return session
        .query(
            FIND, type.schema(), type.name(), type.extension(), type.labels() != null, type.base())
        .stream()
        .map(row -> row.text(0))
        .findFirst();
  }

  /** A domain gets no constraints. The source has checked its values, and may relax them. */
  private Optional<String> make(UserType type, Map<String, String> inner) {
    String create;
    if (type.extension() != null) {
      create =
          "CREATE EXTENSION %s SCHEMA %s"
              .formatted(Sql.identifier(type.extension()), Sql.identifier(type.schema()));
    } else if (type.labels() != null) {
      create =
          "CREATE TYPE %s AS ENUM (%s)"
              .formatted(
                  type.sql(), type.labels().stream().map(Sql::literal).collect(joining(", ")));
    } else if (type.base() != null) {
      create = "CREATE DOMAIN %s AS %s".formatted(type.sql(), renamed(type.base(), inner));
    } else {
      return Optional.empty();
    }
    return session.attempt(Sql.ensureSchema(type.schema()) + "; " + create).isEmpty()
        ? find(type)
        : Optional.empty();
  }

  /** An extension may be in another schema here. Modifiers and brackets follow a type's name. */
  private static String renamed(String type, Map<String, String> names) {
    return names.keySet().stream()
        .filter(name -> type.matches(Pattern.quote(name) + "([(\\[].*)?"))
        .map(name -> names.get(name) + type.substring(name.length()))
        .findAny()
        .orElse(type);
  }
}
