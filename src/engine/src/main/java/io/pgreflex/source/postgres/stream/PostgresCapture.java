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
import io.pgreflex.pipeline.TableReader;
import io.pgreflex.postgres.ReplicationConnection;
import io.pgreflex.postgres.ReplicationStream;
import io.pgreflex.postgres.SlotConfirmer;
import io.pgreflex.postgres.StandbySlots;
import io.pgreflex.source.postgres.check.SourceRequirements;
import io.pgreflex.source.postgres.continuity.ContinuityCheck;
import io.pgreflex.source.postgres.continuity.ServerFingerprint;
import io.pgreflex.source.postgres.continuity.StreamRecheck;
import io.pgreflex.source.postgres.continuity.TableDrift;
import io.pgreflex.source.postgres.publication.OwnPublications;
import io.pgreflex.source.postgres.read.PostgresTableReader;
import io.pgreflex.source.postgres.read.PostgresTableReader.ReadLimits;
import io.pgreflex.source.postgres.scope.RelationFactory;
import io.pgreflex.source.postgres.scope.ResolvedScope;
import io.pgreflex.source.postgres.scope.TableName;
import io.pgreflex.source.postgres.scope.TrackedTable;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** An open source. Streaming starts at the first read, once the saved queries are loaded. */
public final class PostgresCapture implements Capture {
  private static final Logger LOG = Logger.getLogger(PostgresCapture.class);

  private final ResolvedScope resolved;

  private final StartPoint start;
  private final ReplicationConnection.Identity server;
  private final RelationFactory factory;
  private final WalTicks ticks;
  private final Map<TrackedTable, Relation> tables;
  private final Bookmark bookmark;
  private final Set<String> warned = ConcurrentHashMap.newKeySet();
  private final AtomicLong confirmed;
  private final ReplicationConnection sender;
  private final PostgresTableReader reader;
  private volatile ServerFingerprint fingerprint;
  private volatile @Nullable ReplicationStream stream;
  private volatile @Nullable StreamPoller poller;
  private volatile @Nullable SlotConfirmer confirmer;

  public PostgresCapture(
      ResolvedScope resolved, ReadLimits limits, ReplicationConnection sender, StartPoint start) {
    this.resolved = resolved;
    this.sender = sender;
    this.start = start;
    server = sender.identity();

    confirmed = new AtomicLong(start.position().lsn());
    factory = new RelationFactory(resolved);
    ticks = new WalTicks(resolved.source(), resolved.control(), start.position());
    List<TrackedTable> tracked = resolved.tables();
    tables = factory.of(resolved.control(), tracked);
    reader = new PostgresTableReader(resolved, factory, tracked, limits, start.position().era());
    fingerprint = takeFingerprint(tracked);
    bookmark = new Bookmark(start.position(), fingerprint.json(), start.lastCommit(), null);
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
  public List<Relation> newTables() {
    return tables().stream()
        .filter(t -> start.isNew().test(new TableName(t.schema(), t.name())))
        .toList();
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
      return ticks.addTo((reading != null ? reading : startStreaming()).read());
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
  public String check() {
    reader.closeIdleSessions();
    requireNoGap();
    Optional.ofNullable(confirmer).ifPresent(SlotConfirmer::retry);
    List<TrackedTable> now = resolved.tables();
    List<TableDrift> drifts = TableDrift.between(fingerprint, resolved, now);
    Optional<String> gap = TableDrift.firstGap(drifts);
    if (gap.isPresent()) {
      new OwnPublications(resolved).protectWrites();
      throw ContinuityCheck.gap(resolved, gap.get());
    }
    // The next start repairs these drifts, and reports their tables as new.
    if (!drifts.isEmpty()) {
      throw new Fault(FailureCode.OUT_OF_DATE, drifts.get(0).cause(), "");
    }
    for (TrackedTable table : now) {
      if (!resolved.borrowed() && table.flaw() == null && table.member() == 0) {
        throw new Fault(
            FailureCode.OUT_OF_DATE,
            "The new table " + table.table() + " is not yet published.",
            "");
      }
    }
    fingerprint = takeFingerprint(now);
    return fingerprint.json();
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
    RelationCache relations = new RelationCache(resolved, factory, tables);
    var assembler = new EventAssembler(resolved, relations, start.position());
    var started = new StreamPoller(changes, assembler);
    confirmer = new SlotConfirmer(changes, resolved.control());
    stream = changes;
    poller = started;
    return started;
  }

  private void requireNoGap() {
    Optional<String> broken =
        new ContinuityCheck(resolved, fingerprint).ofSlotAndPublications(confirmed::get);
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

  private ServerFingerprint takeFingerprint(List<TrackedTable> tracked) {
    for (TrackedTable table : tracked) {
      if (table.flaw() != null && warned.add(table.table().sql())) {
        LOG.warnf("Source %s: %s", resolved.source(), table.explainFlaw().getMessage());
      }
    }
    return ServerFingerprint.of(
        server, start.madeSlot(), start.history().uptime(), resolved, tracked);
  }
}
