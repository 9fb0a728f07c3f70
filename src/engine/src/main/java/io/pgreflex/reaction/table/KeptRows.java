package io.pgreflex.reaction.table;

import static java.util.stream.Collectors.joining;

import io.pgreflex.api.Operation;
import io.pgreflex.event.Checksum;
import io.pgreflex.event.Event;
import io.pgreflex.event.Relation;
import io.pgreflex.event.Tuple;
import io.pgreflex.pipeline.HeldKeys;
import io.pgreflex.pipeline.HeldRows;
import io.pgreflex.pipeline.KeyRange;
import io.pgreflex.postgres.ResultRow;
import io.pgreflex.postgres.Session;
import io.pgreflex.postgres.Sql;
import io.pgreflex.postgres.TextArray;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads one kept table in order to compare it with its source.
 *
 * @param sourceTypes by the columns' names
 * @param comparable see {@link KeptTables#isComparable}
 */
record KeptRows(
    Mirrors mirrors,
    TableStatements table,
    KeptKeys keys,
    Map<String, String> sourceTypes,
    boolean comparable)
    implements HeldRows, HeldRows.Ranges {
  // These are hashed faster than their text. The hash of a numeric, for one, ignores its sign.
  private static final Pattern HASHED_AS_IS =
      Pattern.compile("smallint|integer|bigint|boolean|uuid|date|bytea|timestamp[^\\[]*");
  private static final String BY_INDEX =
      "SET LOCAL jit = off; SET LOCAL enable_sort = off; SET LOCAL max_parallel_workers_per_gather = 0;";

  @Override
  public boolean hasKey() {
    return comparable && table.hasKey();
  }

  @Override
  public Page page(Relation shape, @Nullable List<String> from) {
    return keysIn(KeyRange.ALL).page(shape, from);
  }

  @Override
  public List<List<String>> unlike(
      Relation shape, List<List<String>> held, List<List<String>> others) {
    return keysIn(KeyRange.ALL).unlike(shape, held, others);
  }

  @Override
  public HeldKeys keysIn(KeyRange range) {
    return new HeldKeys() {
      @Override
      public Page page(Relation shape, @Nullable List<String> from) {
        KeyRange rest = from == null ? range : new KeyRange(from, range.last());
        return mirrors.inTransaction(session -> keys.page(session, rest));
      }

      @Override
      public List<List<String>> unlike(
          Relation shape, List<List<String>> held, List<List<String>> others) {
        return mirrors.inTransaction(session -> keys.unlike(session, held, others));
      }
    };
  }

  @Override
  public List<Difference> differences(List<Event> chunk) {
    List<Difference> differences = new ArrayList<>();
    for (ResultRow found : mirrors.inTransaction(session -> table.written.lookUp(session, chunk))) {
      Event event = chunk.get(found.integer(0));
      boolean isHeld = found.textOrNull(1) != null;
      if (event.operation() == Operation.DELETE ? isHeld : !isHeld) {
        differences.add(new Difference(event, event.operation()));
      } else if (isHeld && found.isTrue(1)) {
        differences.add(new Difference(event, Operation.UPDATE));
      }
    }
    return differences;
  }

  @Override
  public Optional<Ranges> ranges() {
    return Optional.of(this);
  }

  /** The outer hash keeps changes of two rows from cancelling out in the sum. */
  @Override
  public String hash() {
    return table.written.values().values().stream()
        .map(
            column ->
                Sql.identifier(column.name())
                    + (isHashedAsIs(column) ? "" : "::text COLLATE \"C\""))
        .collect(joining(", ", "hashint8extended(hash_record_extended(ROW(", "), 0), 0)"));
  }

  @Override
  public Checksum checksum(KeyRange range, int limit) {
    return checksum(
        session -> session.script(BY_INDEX + Sql.checksum(keys.select(hash(), range, limit))));
  }

  @Override
  public Checksum checksum() {
    return checksum(
        session -> {
          session.patience(Duration.ofDays(1));
          return session.script(
              "SET LOCAL statement_timeout = 0;"
                  + Sql.checksum("SELECT " + hash() + " FROM " + table.name()));
        });
  }

  @Override
  public Checksum checksumOf(List<Tuple> rows) {
    List<String> stored = new ArrayList<>();
    List<Object> arrays = new ArrayList<>();
    table
        .written
        .values()
        .forEach(
            (index, column) -> {
              arrays.add(TextArray.of(rows, index));
              stored.add(
                  "unnest($%s::text[])::%s AS %s"
                      .formatted(arrays.size(), column.type(), Sql.identifier(column.name())));
            });
    String sql =
        Sql.checksum("SELECT %s FROM (SELECT %s) t".formatted(hash(), String.join(", ", stored)));
    return checksum(session -> session.query(sql, arrays.toArray()));
  }

  private boolean isHashedAsIs(TargetTable.Column column) {
    return column.type().equals(sourceTypes.get(column.name()))
        && HASHED_AS_IS.matcher(column.type()).matches();
  }

  private Checksum checksum(Function<Session, List<ResultRow>> query) {
    ResultRow row = mirrors.inTransaction(query).get(0);
    return Checksum.parse(row.text(0), row.text(1));
  }
}
