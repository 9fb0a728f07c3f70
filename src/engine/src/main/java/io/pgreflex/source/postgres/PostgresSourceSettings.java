package io.pgreflex.source.postgres;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.pgreflex.api.Operation;
import io.pgreflex.event.Hash;
import io.pgreflex.fault.BadSetting;
import io.pgreflex.pipeline.KindName;
import io.pgreflex.pipeline.KindProvider;
import io.pgreflex.pipeline.Source;
import io.pgreflex.pipeline.SourceSettings;
import io.pgreflex.postgres.ConnectionSettings;
import io.pgreflex.postgres.TableName;
import io.pgreflex.source.postgres.scope.CaptureScope;
import io.pgreflex.source.postgres.scope.ListedTable;
import io.pgreflex.source.postgres.scope.ServerObjectNames;
import io.pgreflex.value.Durations;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * The keys of the source {@code postgres}.
 *
 * @param operations the operations to capture; empty for all
 * @param publicationName one that exists already is used as it is, and never altered
 * @param maxReadRowsPerSecond caps the reading of existing rows, for all entries together
 * @param relayLogLimitMb how much may wait for each query over several sources
 */
@JsonIgnoreProperties("bootstrapProvider")
@KindName("postgres")
public record PostgresSourceSettings(
    @JsonUnwrapped ConnectionSettings connection,
    List<SourceTableSettings> tables,
    List<String> schemas,
    @Nullable Boolean allTables,
    List<Operation> operations,
    @Nullable String slotName,
    @Nullable String publicationName,
    List<TableKey> tableKeys,
    @Nullable Integer maxReadRowsPerSecond,
    @Nullable String verifyEvery,
    @Nullable Integer relayLogLimitMb)
    implements SourceSettings {
  public PostgresSourceSettings {
    boolean all = Boolean.TRUE.equals(allTables);
    boolean some = !tables.isEmpty() || !schemas.isEmpty();
    if (all && some) {
      throw new BadSetting("allTables cannot be combined with tables or schemas.", "allTables");
    }
    if (!all && !some && publicationName == null) {
      throw new BadSetting(
          "Say what to track: tables, schemas, allTables: true, or an existing publicationName.");
    }
    if (schemas.stream().anyMatch(CaptureScope.OWN_SCHEMAS::contains)) {
      throw new BadSetting(
          "The schemas pgreflex and pgstream hold our own state, and cannot be tracked.",
          "schemas");
    }
    checkTables(tables, schemas);
    BadSetting.requireBetween(maxReadRowsPerSecond, 1, Integer.MAX_VALUE, "maxReadRowsPerSecond");
    BadSetting.requireBetween(relayLogLimitMb, 1, Integer.MAX_VALUE, "relayLogLimitMb");
    if (verifyEvery != null
        && requireNonNullElse(Durations.parse(verifyEvery), Duration.ZERO).toSeconds() < 1) {
      throw new BadSetting(
          "verifyEvery must be a time of a second or more, such as 30m, 6h or 1d.", "verifyEvery");
    }
    if (slotName != null) {
      ServerObjectNames.checkSlot(slotName);
    }
    if (publicationName != null) {
      ServerObjectNames.checkPublication(publicationName);
    }
  }

  /** For work on the slot and the publications of a source whose keys are no longer known. */
  public static PostgresSourceSettings ofAllTables(ConnectionSettings connection) {
    return new PostgresSourceSettings(
        connection, List.of(), List.of(), true, List.of(), null, null, List.of(), null, null, null);
  }

  @Override
  public Source create(String id) {
    return new PostgresSource(this, id);
  }

  @Override
  public boolean hasTables() {
    return true;
  }

  /** That reader had a slot of its own, and a publication unless it needed ours. */
  @Override
  public SourceSettings forFormerReader() {
    boolean scopeIsPublication = tables.isEmpty() && schemas.isEmpty() && allTables == null;
    String publication = scopeIsPublication ? publicationName : null;
    return new PostgresSourceSettings(
        connection,
        tables,
        schemas,
        allTables,
        operations,
        null,
        publication,
        tableKeys,
        maxReadRowsPerSecond,
        verifyEvery,
        relayLogLimitMb);
  }

  @Override
  public long relayLogLimitBytes() {
    return (long) requireNonNullElse(relayLogLimitMb, 1024) << 20;
  }

  @Override
  public List<String> tracked() {
    List<String> all = new ArrayList<>();
    for (SourceTableSettings table : tables) {
      String name = table.name().contains(".") ? table.name() : "public." + table.name();
      boolean filtered = table.where() != null || !table.columns().isEmpty();
      String filter = Hash.hex(table.columns() + " " + table.where());
      all.add(filtered ? name + " (filter " + filter + ")" : name);
    }
    schemas.forEach(schema -> all.add(schema + ".*"));
    if (Boolean.TRUE.equals(allTables)) {
      all.add("*");
    } else if (all.isEmpty()) {
      all.add("publication " + publicationName);
    }
    String only = operations.isEmpty() ? "" : " " + new TreeSet<>(operations);
    return all.stream().map(each -> each + only).toList();
  }

  CaptureScope scope() {
    Map<TableName, ListedTable> listed = new LinkedHashMap<>();
    for (SourceTableSettings each : tables) {
      listed.put(each.table(), new ListedTable(each.table(), each.columns(), each.where()));
    }
    Map<TableName, List<String>> keys = new LinkedHashMap<>();
    tableKeys.forEach(key -> keys.put(TableName.parse(key.table(), "table"), key.keyColumns()));
    Set<Operation> captured =
        operations.isEmpty() ? EnumSet.allOf(Operation.class) : EnumSet.copyOf(operations);
    return new CaptureScope(listed, schemas, Boolean.TRUE.equals(allTables), captured, keys);
  }

  private static void checkTables(List<SourceTableSettings> tables, List<String> schemas) {
    Set<TableName> seen = new HashSet<>();
    for (int i = 0; i < tables.size(); i++) {
      SourceTableSettings table = tables.get(i);
      String index = String.valueOf(i);
      if (!seen.add(table.table())) {
        throw new BadSetting(table.table() + " is listed twice.", "tables", index);
      }
      if (!schemas.isEmpty() && !table.columns().isEmpty()) {
        String problem =
            "columns cannot be combined with schemas. List every table, or use a second source.";
        throw new BadSetting(problem, "tables", index, "columns");
      }
      if (table.where() != null && schemas.contains(table.table().schema())) {
        String problem = "where would have no effect, since schemas tracks all of %s.";
        throw new BadSetting(problem.formatted(table.table()), "tables", index, "where");
      }
    }
  }

  public static final class Provider implements KindProvider {}
}
