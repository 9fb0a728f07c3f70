package io.pgreflex.source.postgres.stream;

import io.pgreflex.event.Bookmark;
import io.pgreflex.event.EventBatch;
import io.pgreflex.event.ForeignKey;
import io.pgreflex.event.Position;
import io.pgreflex.event.Relation;
import io.pgreflex.fault.FailureCode;
import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.Capture;
import io.pgreflex.pipeline.SourceHistory;
import io.pgreflex.pipeline.TableChange;
import io.pgreflex.pipeline.TableDefinition;
import io.pgreflex.pipeline.TableLayout;
import io.pgreflex.pipeline.TableReader;
import io.pgreflex.postgres.ReplicationConnection;
import io.pgreflex.postgres.ReplicationStream;
import io.pgreflex.postgres.SlotConfirmer;
import io.pgreflex.postgres.StandbySlots;
import io.pgreflex.source.postgres.check.SourceRequirements;
import io.pgreflex.source.postgres.continuity.ContinuityCheck;
import io.pgreflex.source.postgres.continuity.ServerFingerprint;
import io.pgreflex.source.postgres.continuity.StreamRecheck;
import io.pgreflex.source.postgres.continuity.TableWatch;
import io.pgreflex.source.postgres.publication.OwnPublications;
import io.pgreflex.source.postgres.read.PostgresTableReader;
import io.pgreflex.source.postgres.read.PostgresTableReader.ReadLimits;
import io.pgreflex.source.postgres.scope.DefinitionQuery;
import io.pgreflex.source.postgres.scope.RelationFactory;
import io.pgreflex.source.postgres.scope.ResolvedScope;
import io.pgreflex.source.postgres.scope.TrackedTable;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** An open source. Streaming starts at the first read, once the saved queries are loaded. */
public final class PostgresCapture implements Capture {
  private static final Logger LOG = Logger.getLogger(PostgresCapture.class);

  private final ResolvedScope resolved;

  private final StartPoint start;

  private final RelationFactory factory;
  private final WalTicks ticks;
  private final Map<TrackedTable, Relation> tables = new LinkedHashMap<>();
  private final TableWatch watch;
  private final Bookmark bookmark;

  private final AtomicLong confirmed;
  private final ReplicationConnection sender;
  private final PostgresTableReader reader;
  private volatile long streamed;
  private volatile @Nullable ReplicationStream stream;
  private volatile @Nullable StreamPoller poller;
  private volatile @Nullable SlotConfirmer confirmer;

  public PostgresCapture(
      ResolvedScope resolved, ReadLimits limits, ReplicationConnection sender, StartPoint start) {
    this.resolved = resolved;
    this.sender = sender;
    this.start = start;
    streamed = start.position().lsn();

    confirmed = new AtomicLong(start.position().lsn());
    factory = new RelationFactory(resolved);
    ticks = new WalTicks(resolved.source(), resolved.control(), start.position());
    var server =
        ServerFingerprint.of(
            sender.identity(), start.madeSlot(), start.history().uptime(), resolved);
    watch = new TableWatch(resolved, server, start.baseline(), start.position(), this::readShapes);
    reader =
        new PostgresTableReader(
            resolved, factory, List.copyOf(tables.keySet()), limits, start.position().era());
    bookmark = new Bookmark(start.position(), watch.json(), start.lastCommit(), null);
  }

  @Override
  public Bookmark start() {
    return bookmark;
  }

  @Override
  public List<Relation> tables() {
    return List.copyOf(tables.values());
  }

  @Override
  public List<TableChange> changes() {
    return watch.changes();
  }

  @Override
  public List<TableLayout> layouts() {
    return watch.layouts();
  }

  @Override
  public List<TableDefinition> definitions(List<Relation> shapes) {
    return DefinitionQuery.of(resolved.control(), shapes.stream().map(reader::tracked).toList());
  }

  @Override
  public Optional<Fault> missingTable() {
    return watch.fingerprint().missingTables().stream()
        .findFirst()
        .map(new SourceRequirements(resolved)::missing);
  }

  @Override
  public List<ForeignKey> foreignKeys() {
    return factory.foreignKeys(tables);
  }

  @Override
  public TableReader reader() {
    return reader;
  }

  @Override
  public Position end() {
    return reader.end();
  }

  @Override
  public void hurry() {
    Optional.ofNullable(poller).ifPresent(StreamPoller::hurry);
  }

  @Override
  public boolean convertsText() {
    return resolved.control().transcoder().isNeeded();
  }

  @Override
  public EventBatch read() {
    try {
      StreamPoller reading = poller;
      EventBatch batch = (reading != null ? reading : startStreaming()).read();
      streamed = batch.next().lsn();
      return ticks.addTo(batch);
    } catch (Fault fault) {
      throw explain(fault);
    }
  }

  @Override
  public String lastCommit() {
    ReplicationStream reading = stream;
    return reading == null || reading.committedLsn() == 0
        ? start.lastCommit()
        : StreamRecheck.note(reading.committedLsn(), reading.committedMicros());
  }

  @Override
  public SourceHistory history() {
    return start.history();
  }

  @Override
  public OptionalLong serverMicros() {
    ReplicationStream reading = stream;
    return reading == null ? OptionalLong.empty() : OptionalLong.of(reading.serverMicros());
  }

  @Override
  public void confirm(Position position) {
    SlotConfirmer streaming = confirmer;
    if (streaming != null && position.era() == start.position().era()) {
      try {
        streaming.confirm(confirmed.accumulateAndGet(position.lsn(), Math::max));
      } catch (Fault lost) {
        // The position is saved. The next check tries again, and reports the failure.
      }
    }
  }

  @Override
  public void check() {
    reader.closeIdleSessions();
    requireNoGap();
    Optional.ofNullable(confirmer).ifPresent(SlotConfirmer::retry);
    try {
      watch.check(streamed);
    } catch (Fault e) {
      if (e.kind() == Fault.Kind.STALE) {
        // The application's writes may be failing, and the next start is seconds away.
        new OwnPublications(resolved).protectWrites();
      }
      throw e;
    }
  }

  @Override
  public String fingerprint() {
    return watch.json();
  }

  @Override
  public long now() {
    return ticks.now();
  }

  @Override
  public void tick() {
    ticks.request();
  }

  @Override
  public void close() {
    sender.close();
    reader.close();
    resolved.control().close();
  }

  private StreamPoller startStreaming() {
    // The server's own warning comes only with the next change, and until then all would look well.
    SourceRequirements.enforce(
        new StandbySlots(resolved.control()).obstacle(resolved.names().slot()).stream().toList());
    ReplicationStream changes =
        sender.start(resolved.names().slot(), start.position().lsn(), resolved.publications());
    // The server would silently skip to the slot's position, if that has moved since the check.
    requireNoGap();
    RelationCache relations = new RelationCache(resolved, factory, watch);
    var assembler = new EventAssembler(resolved, relations, start.position());
    var started = new StreamPoller(changes, assembler);
    confirmer = new SlotConfirmer(changes, resolved.control());
    stream = changes;
    poller = started;
    return started;
  }

  private void requireNoGap() {
    Optional<String> broken =
        new ContinuityCheck(resolved, watch.fingerprint()).ofSlotAndPublications(confirmed::get);
    if (broken.isPresent()) {
      throw ContinuityCheck.gap(resolved, broken.get());
    }
  }

  /** The stream fails with these codes when its slot or a publication is missing or unusable. */
  private Fault explain(Fault fault) {
    if (!Set.of("42704", "55000").contains(fault.sqlState())) {
      return fault;
    }
    requireNoGap();
    return new Fault(
        FailureCode.STREAM_UNREADABLE,
        "The slot %s holds changes that cannot be decoded: %s"
            .formatted(resolved.names().slot(), fault.problem()),
        ContinuityCheck.remedy(resolved));
  }

  private Map<TrackedTable, Relation> readShapes(List<TrackedTable> tracked) {
    tables.putAll(factory.of(resolved.control(), tracked));
    for (TrackedTable table : tracked) {
      table
          .incompleteness()
          .ifPresent(flaw -> LOG.warnf("Source %s: %s", resolved.source(), flaw.getMessage()));
    }
    return tables;
  }
}
