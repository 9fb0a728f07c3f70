package io.pgreflex.reaction.table;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.pgreflex.fault.BadSetting;
import io.pgreflex.pipeline.FormChoice;
import io.pgreflex.pipeline.FormChoice.Input;
import io.pgreflex.pipeline.KindName;
import io.pgreflex.pipeline.KindProvider;
import io.pgreflex.pipeline.Reaction;
import io.pgreflex.pipeline.ReactionOptions;
import io.pgreflex.pipeline.ReactionSettings;
import io.pgreflex.pipeline.ReactionTarget;
import io.pgreflex.postgres.ConnectionSettings;
import io.pgreflex.reaction.TargetDatabase;
import io.vertx.core.Context;
import org.jspecify.annotations.Nullable;

/**
 * The keys of the reaction {@code postgres-table}.
 *
 * @param table the one table to keep. Without it, each followed table or query gets one of its name
 * @param from which of a source's tables that is a copy of
 * @param schema where to keep the tables when {@code table} is not given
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
        @Nullable String schema)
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
        !Boolean.FALSE.equals(options.backfill()));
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
