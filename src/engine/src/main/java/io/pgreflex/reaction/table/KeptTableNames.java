package io.pgreflex.reaction.table;

import static java.util.Objects.requireNonNullElse;

import io.pgreflex.event.Relation;
import io.pgreflex.postgres.Sql;
import org.jspecify.annotations.Nullable;

/** Chooses the kept table for a relation. Names are exact, as in a source's list of tables. */
record KeptTableNames(@Nullable String table, @Nullable String from, @Nullable String schema) {
  record Name(String schema, String table) {
    static Name of(String dotted) {
      int dot = dotted.indexOf('.');
      return new Name(dot < 0 ? "public" : dotted.substring(0, dot), dotted.substring(dot + 1));
    }

    String sql() {
      return Sql.table(schema, table);
    }

    /** Equal for two names that PostgreSQL treats as the same table. */
    Name truncated() {
      return new Name(Sql.truncated(schema), Sql.truncated(table));
    }

    @Override
    public String toString() {
      return schema + "." + table;
    }
  }

  /** Returns null if the relation's rows are not kept. */
  @Nullable Name of(Relation followed) {
    Name own = new Name(followed.isQuery() ? "public" : followed.schema(), followed.name());
    if (from != null && !followed.isQuery() && !Name.of(from).equals(own)) {
      return null;
    }
    return table != null
        ? Name.of(table)
        : new Name(requireNonNullElse(schema, own.schema), own.table);
  }
}
