package io.pgreflex.store;

import static io.pgreflex.store.StoredText.readable;

import io.pgreflex.event.Bookmark;
import io.pgreflex.postgres.ConnectionSettings;
import io.pgreflex.postgres.ResultRow;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The entries that have state in one database, whichever config they belong to. Reading them
 * changes nothing, not even a schema of an earlier version.
 */
public record SavedEntries(
    List<SourceRow> sources,
    List<QueryRow> queries,
    List<ReactionRow> reactions,
    List<Sibling> siblings,
    List<DefinitionStore.Label> definitions) {
  public static final SavedEntries NONE =
      new SavedEntries(List.of(), List.of(), List.of(), List.of(), List.of());

  /**
   * A source, or a query over several.
   *
   * @param members the present ids of such a query's sources, in the order of {@code firstId};
   *     empty if it was never renamed
   * @param config the id at the top of the config that last ran it
   * @param databases those that it read; empty if it has none, or if they were not recorded
   * @param isRunning whether a host holds its lease
   */
  public record SourceRow(
      String id,
      String firstId,
      List<String> members,
      @Nullable String config,
      List<String> databases,
      List<String> tracked,
      @Nullable Bookmark bookmark,
      boolean isRunning) {}

  /** A query. */
  public record QueryRow(
      String source, String id, String definition, boolean isOutdated, boolean isOrphaned) {}

  /**
   * A reaction on one source.
   *
   * @param target empty if it was not recorded
   * @param bypassedTargets its earlier targets, if events have gone to another one since
   * @param untracked what its source stopped capturing while it followed it
   * @param isUnfilled whether it keeps rows, and ran without being given the existing ones
   */
  public record ReactionRow(
      String source,
      String id,
      UUID lineage,
      Set<String> feeds,
      Set<String> formerFeeds,
      String target,
      long backlogLimit,
      boolean isOrphaned,
      boolean hasOverflowed,
      boolean ignoresOwnWrites,
      List<String> bypassedTargets,
      List<String> untracked,
      boolean isUnfilled) {}

  /** Another source that was in the same config as {@code source}, and its state's database. */
  public record Sibling(String source, String id, String state) {}

  // Columns that the first version of the schema lacks are read through JSON.
  private static final String SOURCES =
      """
      SELECT id, coalesce(j ->> 'first_id', id), j ->> 'members', j ->> 'config',
        j ->> 'databases', j ->> 'tracked', position, memo
      FROM pgreflex.sources s, to_jsonb(s) j
      WHERE position IS NOT NULL OR id IN (SELECT source FROM pgreflex.reactions) ORDER BY id""";
  private static final String QUERIES =
      """
      SELECT source, id, definition, ceiling IS NOT NULL, (j -> 'orphaned')::boolean
      FROM pgreflex.queries q, to_jsonb(q) j WHERE NOT j @> '{"forgotten": true}' ORDER BY id""";
  private static final String REACTIONS =
      """
      SELECT source, id, lineage, feeds, j ->> 'former_feeds', coalesce(j ->> 'target', ''),
        coalesce(j ->> 'backlog_limit', '1073741824'), (j -> 'orphaned')::boolean,
        (j -> 'overflowed')::boolean, (j -> 'ignores_own_writes')::boolean,
        (SELECT string_agg(t, chr(10)) FROM jsonb_array_elements_text(j -> 'bypassed_targets') t),
        j ->> 'untracked', (j -> 'unfilled')::boolean
      FROM pgreflex.reactions r, to_jsonb(r) j WHERE NOT j @> '{"forgotten": true}' ORDER BY id""";

  public static SavedEntries read(ConnectionSettings database) {
    try (StoreConnection connection = StoreConnection.openForReading(database)) {
      return read(connection);
    }
  }

  static SavedEntries read(StoreConnection connection) {
    int version = Migrations.version(connection);
    if (version == 0) {
      return NONE;
    }
    String sql = "SELECT source, id, state FROM pgreflex.siblings ORDER BY id";
    Function<ResultRow, Sibling> sibling =
        row -> new Sibling(row.text(0), row.text(1), readable(row.text(2)));
    List<Sibling> siblings = version == 1 ? List.of() : connection.list(sibling, sql);
    return new SavedEntries(
        connection.list(row -> source(row, connection, version), SOURCES),
        connection.list(SavedEntries::query, QUERIES),
        connection.list(SavedEntries::reaction, REACTIONS),
        siblings,
        DefinitionStore.labels(connection));
  }

  public Optional<SourceRow> source(String id) {
    return sources.stream().filter(source -> source.id.equals(id)).findAny();
  }

  public List<QueryRow> queriesOf(String source) {
    return queries.stream().filter(query -> query.source.equals(source)).toList();
  }

  public List<ReactionRow> reactionsOf(String source) {
    return reactions.stream().filter(reaction -> reaction.source.equals(source)).toList();
  }

  private static SourceRow source(ResultRow row, StoreConnection connection, int version) {
    Lease lease = new Lease(connection, row.text(0));
    return new SourceRow(
        row.text(0),
        row.text(1),
        split(row.textOrNull(2), " ").toList(),
        row.textOrNull(3),
        lines(row.textOrNull(4)),
        lines(row.textOrNull(5)),
        row.textOrNull(6) == null ? null : new Bookmark(row.position(6), row.text(7)),
        version == 1 ? lease.isLocked() : lease.isHeld());
  }

  private static QueryRow query(ResultRow row) {
    return new QueryRow(row.text(0), row.text(1), row.text(2), row.isTrue(3), row.isTrue(4));
  }

  private static ReactionRow reaction(ResultRow row) {
    return new ReactionRow(
        row.text(0),
        row.text(1),
        UUID.fromString(row.text(2)),
        split(row.text(3), " ").collect(Collectors.toSet()),
        split(row.textOrNull(4), " ").collect(Collectors.toSet()),
        readable(row.text(5)),
        row.number(6),
        row.isTrue(7),
        row.isTrue(8),
        row.isTrue(9),
        lines(row.textOrNull(10)),
        lines(row.textOrNull(11)),
        row.isTrue(12));
  }

  private static List<String> lines(@Nullable String text) {
    return split(text, "\n").map(StoredText::readable).toList();
  }

  private static Stream<String> split(@Nullable String text, String separator) {
    return text == null || text.isEmpty() ? Stream.of() : Stream.of(text.split(separator));
  }
}
