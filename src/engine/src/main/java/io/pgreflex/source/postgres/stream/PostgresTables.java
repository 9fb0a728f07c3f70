package io.pgreflex.source.postgres.stream;

import io.pgreflex.event.EventBatch;
import io.pgreflex.event.ForeignKey;
import io.pgreflex.event.Position;
import io.pgreflex.event.Relation;
import io.pgreflex.pipeline.OpenTables;
import io.pgreflex.pipeline.TableLayout;
import io.pgreflex.pipeline.TableReader;
import io.pgreflex.source.postgres.continuity.ServerFingerprint;
import io.pgreflex.source.postgres.continuity.ServerUptime;
import io.pgreflex.source.postgres.continuity.TableWatch;
import io.pgreflex.source.postgres.continuity.WalHistory;
import io.pgreflex.source.postgres.read.PostgresTableReader;
import io.pgreflex.source.postgres.scope.RelationFactory;
import io.pgreflex.source.postgres.scope.ResolvedScope;
import io.pgreflex.source.postgres.scope.TrackedTable;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The tables of a running source, on connections that take no slot and no WAL sender. */
public final class PostgresTables implements OpenTables {
  private final ResolvedScope resolved;
  private final RelationFactory factory;
  private final Map<TrackedTable, Relation> tables = new LinkedHashMap<>();
  private final List<TableLayout> layouts;
  private final PostgresTableReader reader;
  private final WalTicks ticks;
  private final WalHistory history;

  public PostgresTables(
      ResolvedScope resolved,
      PostgresTableReader.ReadLimits limits,
      ServerFingerprint saved,
      Position start) {
    this.resolved = resolved;
    factory = new RelationFactory(resolved);
    // The source's own run watches for changes, so nothing is compared here.
    layouts =
        new TableWatch(resolved, saved, TableWatch.Baseline.NONE, start, this::readShapes)
            .layouts();
    reader =
        new PostgresTableReader(
            resolved, factory, List.copyOf(tables.keySet()), limits, start.era());
    ticks = new WalTicks(resolved.source(), resolved.control(), start);
    history =
        new WalHistory(
            Position.END,
            ServerUptime.of(resolved.control(), saved.timeline(), saved.life()),
            false);
  }

  @Override
  public List<TableLayout> layouts() {
    return layouts;
  }

  @Override
  public boolean mayHaveLost(long commitMicros) {
    return history.mayHaveLost(commitMicros);
  }

  @Override
  public List<ForeignKey> foreignKeys() {
    return factory.foreignKeys(tables);
  }

  @Override
  public long now() {
    return ticks.now();
  }

  @Override
  public long tick() {
    return ticks.request();
  }

  @Override
  public EventBatch withTick(EventBatch batch) {
    return ticks.addTo(batch);
  }

  @Override
  public boolean convertsText() {
    return resolved.control().transcoder().isNeeded();
  }

  @Override
  public Position end() {
    return reader.end();
  }

  @Override
  public TableReader reader() {
    return reader;
  }

  @Override
  public void closeIdleSessions() {
    reader.closeIdleSessions();
  }

  @Override
  public void close() {
    reader.close();
    resolved.control().close();
  }

  private Map<TrackedTable, Relation> readShapes(List<TrackedTable> tracked) {
    tables.putAll(factory.of(resolved.control(), tracked));
    return tables;
  }
}
