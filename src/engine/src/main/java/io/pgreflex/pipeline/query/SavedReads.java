package io.pgreflex.pipeline.query;

import io.pgreflex.event.Relation;
import io.pgreflex.pipeline.read.ReadProgress;
import io.pgreflex.postgres.RecordJson;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The tables that a query is reading. It is stored as JSON, so its names must not change. */
public record SavedReads(List<Table> tables) {
  public static final SavedReads NONE = new SavedReads(List.of());

  /** One table, and how far it has been read. */
  public record Table(String feed, String schema, String name, ReadProgress progress) {
    public static Table of(Relation table, ReadProgress progress) {
      return new Table(table.feed(), table.schema(), table.name(), progress);
    }

    public boolean names(Relation table) {
      return feed.equals(table.feed())
          && schema.equals(table.schema())
          && name.equals(table.name());
    }
  }

  public static SavedReads parse(@Nullable String json) {
    return json == null ? NONE : RecordJson.read(json, SavedReads.class);
  }

  /** These reads, with those of some tables begun anew. */
  public SavedReads with(List<Relation> anew, ReadProgress first) {
    Stream<Table> kept = tables.stream().filter(table -> anew.stream().noneMatch(table::names));
    return new SavedReads(
        Stream.concat(kept, anew.stream().map(table -> Table.of(table, first))).toList());
  }

  /** Null if there are none. */
  public @Nullable String json() {
    return tables.isEmpty() ? null : RecordJson.write(this);
  }
}
