package io.pgreflex.source.postgres;

import static java.util.Objects.requireNonNull;

import io.pgreflex.event.Bookmark;
import io.pgreflex.event.Position;
import io.pgreflex.event.Relation;
import io.pgreflex.event.SizeEstimate;
import io.pgreflex.fault.Fault;
import io.pgreflex.fault.Finding;
import io.pgreflex.pipeline.Capture;
import io.pgreflex.pipeline.OpenTables;
import io.pgreflex.pipeline.Removal;
import io.pgreflex.pipeline.Source;
import io.pgreflex.pipeline.SourceTables;
import io.pgreflex.postgres.ControlConnection;
import io.pgreflex.postgres.ReplicationConnection;
import io.pgreflex.postgres.ReplicationSlot;
import io.pgreflex.postgres.SlotBlockers;
import io.pgreflex.postgres.Sql;
import io.pgreflex.source.postgres.check.SourcePrivileges;
import io.pgreflex.source.postgres.check.SourceRequirements;
import io.pgreflex.source.postgres.check.UncapturedColumns;
import io.pgreflex.source.postgres.continuity.ServerFingerprint;
import io.pgreflex.source.postgres.continuity.StreamRecheck;
import io.pgreflex.source.postgres.publication.OwnPublications;
import io.pgreflex.source.postgres.read.PostgresTableReader;
import io.pgreflex.source.postgres.scope.CaptureScope;
import io.pgreflex.source.postgres.scope.ListedTable;
import io.pgreflex.source.postgres.scope.Publication;
import io.pgreflex.source.postgres.scope.RelationFactory;
import io.pgreflex.source.postgres.scope.ResolvedScope;
import io.pgreflex.source.postgres.scope.ScopeQuery;
import io.pgreflex.source.postgres.scope.ServerObjectNames;
import io.pgreflex.source.postgres.scope.TrackedTable;
import io.pgreflex.source.postgres.stream.CaptureStarter;
import io.pgreflex.source.postgres.stream.PostgresCapture;
import io.pgreflex.source.postgres.stream.PostgresTables;
import io.pgreflex.source.postgres.stream.StartPoint;
import io.pgreflex.source.postgres.stream.WalSenders;
import io.pgreflex.value.Durations;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A database that is read by logical replication. A start first checks its server and slot. */
public record PostgresSource(PostgresSourceSettings settings, String id) implements Source {
  private static final Pattern PLANNED = Pattern.compile(" rows=(\\d+) width=(\\d+)\\)$");

  @Override
  public Capture open(@Nullable Bookmark saved, boolean acceptGap) {
    ControlConnection control = ControlConnection.open(settings.connection());
    ReplicationConnection sender = null;
    try {
      SourceRequirements.enforce(SourceRequirements.ofServer(control));
      ResolvedScope resolved = resolve(control);
      resolved.slot().ifPresent(slot -> requireFree(slot, control));
      WalSenders senders = new WalSenders(settings.connection(), control, id);
      Bookmark verified =
          saved == null ? null : new StreamRecheck(resolved, senders::open).verify(saved);
      sender = senders.open();
      CaptureStarter starter = new CaptureStarter(resolved, senders, sender);
      StartPoint start =
          verified == null ? starter.first(acceptGap) : starter.resume(verified, acceptGap);
      return new PostgresCapture(resolved, readLimits(), sender, start);
    } catch (RuntimeException e) {
      control.close();
      if (sender != null) {
        sender.close();
      }
      throw e;
    }
  }

  @Override
  public OpenTables openTables(Bookmark saved, Position start) {
    ControlConnection control = ControlConnection.open(settings.connection());
    try {
      return new PostgresTables(
          resolve(control), readLimits(), ServerFingerprint.parse(saved.fingerprint()), start);
    } catch (RuntimeException e) {
      control.close();
      throw e;
    }
  }

  @Override
  public Optional<Duration> verifyEvery() {
    return Optional.ofNullable(settings.verifyEvery()).map(Durations::parse);
  }

  @Override
  public SourceTables describe() {
    try (ControlConnection control = ControlConnection.open(settings.connection())) {
      SourceRequirements.enforce(SourceRequirements.ofVersion(control));
      ResolvedScope resolved = resolve(control);
      List<TrackedTable> tracked = new SourceRequirements(resolved).checkedTables(Set.of());
      RelationFactory factory = new RelationFactory(resolved);
      Map<TrackedTable, Relation> tables = factory.of(control, tracked);
      Map<TrackedTable, Fault> unreadable = new SourcePrivileges(resolved).unreadable(tracked);
      UncapturedColumns uncaptured = new UncapturedColumns(control, tracked);
      List<SourceTables.Table> described = new ArrayList<>();
      for (TrackedTable table : tracked) {
        Relation relation = requireNonNull(tables.get(table));
        var missing = uncaptured.of(table, relation);
        described.add(
            new SourceTables.Table(
                relation,
                unreadable.get(table),
                table.incompleteness().orElse(null),
                resolved.scope().listed().containsKey(table.table()),
                missing,
                table.mayBeFull()));
      }
      return new SourceTables(described, factory.foreignKeys(tables));
    }
  }

  @Override
  public void protectWrites() {
    try (ControlConnection control = ControlConnection.open(settings.connection())) {
      new OwnPublications(resolve(control)).protectWrites();
    }
  }

  @Override
  public List<String> slotBlockers() {
    return SlotBlockers.of(settings.connection(), slot());
  }

  @Override
  public void checkCondition(Relation table, String condition) {
    String select = "SELECT FROM " + Sql.table(table.schema(), table.name());
    try (ControlConnection control = ControlConnection.open(settings.connection())) {
      control.parse(select + ListedTable.whereClause(condition));
      // Text that closes the parenthesis around it cannot close a square bracket as well.
      control.parse(select + " WHERE ARRAY[" + condition + "\n] IS NULL");
    }
  }

  @Override
  public Optional<SizeEstimate> estimate(Relation table, List<String> columns, boolean distinct) {
    String select =
        "SELECT %s %s FROM %s"
            .formatted(
                distinct ? "DISTINCT" : "",
                Sql.identifiers(columns),
                Sql.table(table.schema(), table.name()));
    try (ControlConnection control = ControlConnection.open(settings.connection())) {
      return PLANNED
          .matcher(control.row("EXPLAIN " + select).text(0))
          .results()
          .findFirst()
          .map(
              plan ->
                  new SizeEstimate(Long.parseLong(plan.group(1)), Long.parseLong(plan.group(2))));
    } catch (Fault unreadable) {
      return Optional.empty();
    }
  }

  @Override
  public List<Finding> diagnose(@Nullable Bookmark saved) {
    return SourceDiagnosis.of(this, saved);
  }

  @Override
  public List<Removal> footprint(@Nullable Bookmark saved) {
    try (var maintenance = new ReplicationMaintenance(settings, id)) {
      return maintenance.footprint(saved);
    }
  }

  @Override
  public String slot() {
    return names().slot();
  }

  @Override
  public OptionalLong retainedBytes() {
    try (ControlConnection control = ControlConnection.open(settings.connection())) {
      return ReplicationSlot.find(control, slot()).stream()
          .mapToLong(ReplicationSlot::retainedBytes)
          .findFirst();
    }
  }

  @Override
  public String exclusiveInput() {
    return "the slot " + slot();
  }

  public boolean uses(Publication publication) {
    return publication.name().equals(names().publication()) || names().owns(publication);
  }

  ServerObjectNames names() {
    String database = settings.connection().endpoint().database();
    return ServerObjectNames.of(id, database, settings.slotName(), settings.publicationName());
  }

  ResolvedScope resolve(ControlConnection control) {
    CaptureScope scope = settings.scope();
    ServerObjectNames names = names();
    Publication existing = Publication.all(control).get(names.publication());
    boolean theirs =
        settings.publicationName() != null && existing != null && !names.owns(existing);
    boolean borrowed = scope.isOpen() || theirs;
    return new ResolvedScope(control, scope, names, new ScopeQuery(scope, control), borrowed);
  }

  private static void requireFree(ReplicationSlot slot, ControlConnection control) {
    SourceRequirements.enforce(SourceRequirements.ofSlot(slot, control));
    if (slot.isActive()) {
      throw Fault.outage(
          "The slot %s is in use by process %d.".formatted(slot.name(), slot.activePid()));
    }
  }

  private PostgresTableReader.ReadLimits readLimits() {
    return new PostgresTableReader.ReadLimits(
        settings.connection(), settings.maxReadRowsPerSecond());
  }
}
