package io.pgreflex.reaction.table;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.pgreflex.event.Relation;
import io.pgreflex.fault.BadSetting;
import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.FormChoice;
import io.pgreflex.pipeline.FormChoice.Input;
import io.pgreflex.pipeline.KindName;
import io.pgreflex.pipeline.KindProvider;
import io.pgreflex.pipeline.Reaction;
import io.pgreflex.pipeline.ReactionOptions;
import io.pgreflex.pipeline.ReactionSettings;
import io.pgreflex.pipeline.ReactionTarget;
import io.pgreflex.pipeline.SharedSourceSettings;
import io.pgreflex.pipeline.SourceSettings;
import io.pgreflex.postgres.ConnectionSettings;
import io.pgreflex.reaction.TargetDatabase;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The keys of the reaction {@code postgres-table}.
 *
 * @param table the one table to keep. Without it, each followed table or query gets one of its name
 * @param from which of a source's tables that is a copy of
 * @param schema where to keep the tables when {@code table} is not given
 * @param adopt whether a table that has rows is taken over, and made equal to its source
 */
@FormChoice(order = 6, title = "Table", summary = "Keep an exact copy")
@KindName("postgres-table")
public record KeptTableSettings(
    @JsonUnwrapped ConnectionSettings connection,
    @Nullable Integer commandTimeoutMs,
    @Nullable String checkpointSchema,
    @Nullable Integer maxConnections,
    @Nullable String table,
    @Nullable String from,
    @Input(
            label = "Schema of the copies",
            placeholder = "That of each table",
            note = "A missing table is created, and filled with the rows that exist.")
        @Nullable String schema,
    @Nullable Boolean adopt)
    implements ReactionSettings {
  @Override
  public Reaction create(Context context) {
    ReactionOptions options = context.options();
    if (table != null && schema != null) {
      throw new BadSetting("Give either table, with its schema in front, or schema.", "schema");
    }
    if (table != null && options.feeds().size() > 1) {
      throw new BadSetting(
          "One table can follow only one query or source. Use a reaction for each.", "table");
    }
    if (from != null && options.sources().isEmpty()) {
      throw new BadSetting("from names a table of a source, and there is none.", "from");
    }
    return new KeptTableReaction(
        options.id(),
        connection,
        new TargetDatabase.Options(
            commandTimeoutMs, checkpointSchema, maxConnections, options.ignoresOwnWrites()),
        new KeptTableNames(table, from, schema),
        !Boolean.FALSE.equals(options.backfill()),
        Boolean.TRUE.equals(adopt));
  }

  @Override
  public Optional<String> sourceProblem(String id, SourceSettings source) {
    if (source.hasTables()) {
      return Optional.empty();
    }
    String problem =
        source instanceof SharedSourceSettings
            ? "This kind needs every change once and in commit order, which the source %s cannot give. Run it where the tables are read."
            : "This kind keeps a copy of tables, and the source %s gives messages. Use storedproc-postgres.";
    return Optional.of(problem.formatted(id));
  }

  /** The reaction finds this out too, but only once it has a row to write. */
  @Override
  public void diagnoseSource(String id, SourceSettings source, List<Relation> tables) {
    if (table == null
        && from == null
        && String.valueOf(source.connection()).equals(connection.toString())
        && tables.stream().anyMatch(each -> schema == null || schema.equals(each.schema()))) {
      throw Fault.config(
          "Its copies would be the very tables that the source %s reads.".formatted(id),
          "Name another database or schema.");
    }
  }

  @Override
  public ReactionTarget target() {
    return ReactionTarget.of(connection.address(), qualified(table), qualified(from), schema);
  }

  private static String qualified(@Nullable String table) {
    return table == null ? "" : table.contains(".") ? table : "public." + table;
  }

  public static final class Provider implements KindProvider {}
}
