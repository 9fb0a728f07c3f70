package io.pgreflex.source.postgres;

import io.pgreflex.event.Batch;
import io.pgreflex.event.Bookmark;
import io.pgreflex.event.ForeignKey;
import io.pgreflex.event.Position;
import io.pgreflex.event.Relation;
import io.pgreflex.fault.FailureCode;
import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.Capture;
import io.pgreflex.pipeline.Snapshot;
import io.pgreflex.pipeline.SourceHistory;
import io.pgreflex.postgres.Replication;
import io.pgreflex.postgres.ReplicationStream;
import io.pgreflex.postgres.SlotConfirmer;
import io.pgreflex.postgres.StandbySlots;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * An open source. Streaming begins at the first read, so a first snapshot needs no second sender.
 */
final class PostgresCapture implements Capture {
  private static final Logger LOG = Logger.getLogger(PostgresCapture.class);

  private final Tracking tracking;
  private final Senders senders;
  private final Start start;
  private final Replication.Identity server;
  private final Shapes shapes;
  private final WalTicks ticks;
  private final Map<Tracked, Relation> tables;
  private final Bookmark bookmark;
  private final Set<String> warned = ConcurrentHashMap.newKeySet();
  private final AtomicLong confirmed;
  // The sender that the source opened, until a snapshot or the stream takes it.
  private final AtomicReference<@Nullable Replication> spare;
  private final List<Replication> opened = new ArrayList<>();
  private boolean closed;
  private volatile Memo memo;
  private volatile @Nullable Pacer pacer;
  private volatile @Nullable SlotConfirmer confirmer;

  PostgresCapture(Tracking tracking, Senders senders, Replication sender, Start start) {
    this.tracking = tracking;
    this.senders = senders;
    this.start = start;
    server = sender.identity();
    spare = new AtomicReference<>(sender);
    opened.add(sender);
    confirmed = new AtomicLong(start.position().lsn());
    shapes = new Shapes(tracking);
    ticks = new WalTicks(source(), tracking.control(), start.position());
    List<Tracked> tracked = tracking.tables();
    tables = shapes.of(tracking.control(), tracked);
    memo = remember(tracked);
    bookmark = new Bookmark(start.position(), memo.json(), start.lastCommit(), null);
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
    return shapes.foreignKeys(tables);
  }

  @Override
  public Snapshot snapshot() {
    Replication first = spare.getAndSet(null);
    if (first != null && start.inSnapshot()) {
      return new PostgresSnapshot(first, start.position(), tracking, shapes);
    }
    Replication sender = first != null ? first : openSender();
    long lsn = senders.createSlot(sender, "pgreflex_snapshot_" + sender.pid(), true);
    return new PostgresSnapshot(
        sender, new Position(start.position().era(), lsn, 0), tracking, shapes);
  }

  @Override
  public boolean convertsText() {
    return tracking.control().transcoder().isNeeded();
  }

  @Override
  public Batch read() {
    try {
      Pacer reading = pacer;
      return ticks.addTo((reading != null ? reading : startStreaming()).read());
    } catch (Fault fault) {
      throw explain(fault);
    }
  }

  @Override
  public String lastCommit() {
    Pacer reading = pacer;
    return reading == null ? start.lastCommit() : reading.lastCommit().orElse(start.lastCommit());
  }

  @Override
  public SourceHistory history() {
    return start.history();
  }

  @Override
  public OptionalLong serverMicros() {
    Pacer reading = pacer;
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
    requireUnbroken();
    Optional.ofNullable(confirmer).ifPresent(SlotConfirmer::retry);
    List<Tracked> now = tracking.tables();
    List<Drift> drifts = Drift.between(memo, tracking, now);
    Optional<String> gap = Drift.firstGap(drifts);
    if (gap.isPresent()) {
      new Publications(tracking).protectWrites();
      throw Continuity.gap(source(), gap.get());
    }
    // The next start mends these, and reports their tables as new.
    if (!drifts.isEmpty()) {
      throw new Fault(Fault.Kind.STALE, drifts.get(0).cause(), "");
    }
    for (Tracked table : now) {
      if (!tracking.borrowed() && table.flaw() == null && table.member() == 0) {
        throw new Fault(
            Fault.Kind.STALE, "The new table " + table.table() + " is not yet published.", "");
      }
    }
    memo = remember(now);
    return memo.json();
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
  public synchronized void close() {
    closed = true;
    opened.forEach(Replication::close);
    tracking.control().close();
  }

  private Pacer startStreaming() {
    // The server's own warning comes only with the next change, and until then all would look well.
    Requirements.enforce(
        new StandbySlots(tracking.control()).obstacle(tracking.names().slot()).stream().toList());
    Replication first = spare.getAndSet(null);
    if (first != null && start.inSnapshot()) {
      first.endSnapshot();
    }
    Replication sender = first != null ? first : openSender();
    ReplicationStream stream =
        sender.start(tracking.names().slot(), start.position().lsn(), tracking.publications());
    // The server would skip to the slot's position in silence, had that moved since we looked.
    requireUnbroken();
    Router router = new Router(tracking, shapes, tables);
    Pacer started =
        new Pacer(
            stream,
            new Assembler(source(), tracking.scope().operations(), router, start.position()));
    confirmer = new SlotConfirmer(stream, tracking.control());
    pacer = started;
    return started;
  }

  private Replication openSender() {
    Replication sender = senders.open();
    synchronized (this) {
      opened.add(sender);
      if (closed
          || !sender.identity().systemId().equals(server.systemId())
          || sender.identity().timeline() != server.timeline()) {
        sender.close();
        throw Fault.outage("The server is no longer the one that the source connected to.");
      }
    }
    return sender;
  }

  private void requireUnbroken() {
    Optional<String> broken = new Continuity(tracking, memo).ofSlotAndPublications(confirmed::get);
    if (broken.isPresent()) {
      throw Continuity.gap(source(), broken.get());
    }
  }

  /** The stream fails with these codes when its slot or a publication is missing or unusable. */
  private Fault explain(Fault fault) {
    if (!Set.of("42704", "55000").contains(fault.sqlState())) {
      return fault;
    }
    requireUnbroken();
    return new Fault(
        FailureCode.STREAM_UNREADABLE,
        "The slot %s holds changes that cannot be decoded: %s"
            .formatted(tracking.names().slot(), fault.problem()),
        Continuity.remedy(source()));
  }

  private Memo remember(List<Tracked> tracked) {
    for (Tracked table : tracked) {
      if (table.flaw() != null && warned.add(table.table().sql())) {
        LOG.warnf("Source %s: %s", source(), table.explainFlaw().getMessage());
      }
    }
    return Memo.of(server, start, tracking, tracked);
  }

  private String source() {
    return tracking.names().source();
  }
}
