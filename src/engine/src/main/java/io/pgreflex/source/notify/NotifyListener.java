package io.pgreflex.source.notify;

import static java.util.stream.Collectors.joining;

import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.SupervisedThreads;
import io.pgreflex.postgres.ResultRow;
import io.pgreflex.postgres.Session;
import io.pgreflex.postgres.Sql;
import io.pgreflex.postgres.Transcoder;
import io.pgreflex.postgres.protocol.PostgresFailures;
import io.pgreflex.postgres.protocol.ProtocolConnection;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jboss.logging.Logger;

/**
 * A connection that only listens, with a thread that always reads it. A listener that stopped
 * reading would fill the server's one queue, and then every NOTIFY of the application would fail.
 *
 * <p>A connection can stop receiving without an error, when it is half-open or a pooler has
 * reassigned it. So a second one sends a probe, which has to arrive.
 */
final class NotifyListener implements AutoCloseable {
  private static final Logger LOG = Logger.getLogger(NotifyListener.class);
  private static final double QUEUE_USAGE_TO_REPORT = 0.25;
  private static final int POOLER_CHECKS = 10;

  private final Session listening;
  private final Session probing;
  private final NotificationBuffer buffer;
  private final Duration patience;
  private final String probe = "pgreflex " + UUID.randomUUID();
  private final Semaphore arrivals = new Semaphore(0);
  private boolean convertsText;
  private long lastArrival = System.nanoTime();

  NotifyListener(Session listening, Session probing, long queueBytes, Duration patience) {
    this.listening = listening;
    this.probing = probing;
    this.buffer = new NotificationBuffer(queueBytes);
    this.patience = patience;
  }

  /** The patience is how long a silence lasts before a probe, and how long the probe may take. */
  static NotifyListener open(NotifySettings settings, long queueBytes, Duration patience) {
    Session listening = Session.openUnpinned(settings.connection(), "listen");
    Session probing =
        listening.orClose(first -> Session.openUnpinned(settings.connection(), "probe"));
    return new NotifyListener(listening, probing, queueBytes, patience).listen(settings.channels());
  }

  /** Returns once every later notification will arrive. */
  NotifyListener listen(List<String> channels) {
    try {
      listening.patience(patience);
      probing.patience(patience);
      refuseSharedSession();
      Stream<String> names = Stream.concat(Stream.of(probe), channels.stream());
      String listens = names.map(name -> "LISTEN " + Sql.identifier(name)).collect(joining("; "));
      Transcoder transcoder = Transcoder.of(this::query);
      convertsText = transcoder.isNeeded();
      listening.script(transcoder.asStored(false) + "SET idle_session_timeout = 0; " + listens);
      SupervisedThreads.thread("listener", () -> drain(transcoder)).start();
      probe();
      return this;
    } catch (Fault e) {
      close();
      throw e;
    }
  }

  boolean convertsText() {
    return convertsText;
  }

  NotificationBuffer buffer() {
    return buffer;
  }

  /** Probes a connection that has long been silent, and fails the buffer if the probe is lost. */
  void check() {
    if (arrivals.drainPermits() > 0) {
      lastArrival = System.nanoTime();
    } else if (System.nanoTime() - lastArrival > patience.toNanos()) {
      try {
        probe();
      } catch (Fault failure) {
        buffer.fail(failure);
      }
    }
  }

  @Override
  public void close() {
    listening.close();
    probing.close();
  }

  /**
   * Behind a pooler in transaction mode, a LISTEN would stay in a session that applications use.
   * Such a pooler shows by moving us to another process, or by giving ours to the other connection.
   */
  private void refuseSharedSession() {
    if (!listening.isPooled()) {
      return;
    }
    long own = listening.serverProcess();
    for (int i = 0; i < POOLER_CHECKS; i++) {
      if (listening.serverProcess() != own || probing.serverProcess() == own) {
        throw Fault.setup(
            listening.connection().endpoint()
                + " is a pooler in transaction mode, which cannot LISTEN.",
            "Give this source PostgreSQL's own host and port, or a pooler in session mode.");
      }
    }
  }

  private void probe() {
    // Without the wait for a disk or a standby, which is not what is being probed.
    String sql =
        "SELECT pg_notification_queue_usage(), pg_notify(%s, ''), set_config('synchronous_commit', 'off', true)";
    double usage = Double.parseDouble(query(sql.formatted(Sql.literal(probe))).get(0).text(0));
    if (usage > QUEUE_USAGE_TO_REPORT) {
      LOG.warnf(
          "The server's notification queue is %.0f%% full. Some other listener is not reading, or sits in a transaction; once the queue is full, every NOTIFY fails.",
          100 * usage);
    }
    try {
      if (!arrivals.tryAcquire(patience.toNanos(), TimeUnit.NANOSECONDS)) {
        throw Fault.outage(
            "A notification sent to test %s did not arrive."
                .formatted(listening.connection().endpoint()),
            "LISTEN needs a direct connection, or a pooler in session mode.");
      }
    } catch (InterruptedException e) {
      throw Fault.interrupted();
    }
    lastArrival = System.nanoTime();
  }

  /** Both the probe and the thread that reads use this connection. */
  private synchronized List<ResultRow> query(String sql) {
    return probing.script(sql);
  }

  private void drain(Transcoder transcoder) {
    ProtocolConnection connection = listening.connection();
    List<Notification> arrived = new ArrayList<>();
    try {
      while (true) {
        ByteBuffer body = connection.receive(Long.MAX_VALUE);
        if (body != null && connection.type() == 'A') {
          arrived.add(Notification.read(body, transcoder));
        } else if (body != null && connection.type() == 'E') {
          throw Fault.outage(PostgresFailures.ofResponse(body).problem());
        }
        if (!connection.hasMessage()) {
          flush(arrived);
        }
      }
    } catch (Fault lost) {
      flush(arrived);
      buffer.fail(lost);
    }
  }

  private void flush(List<Notification> arrived) {
    if (!arrived.isEmpty()) {
      arrived.removeIf(notification -> notification.channel().equals(probe));
      buffer.put(arrived);
      arrived.clear();
      arrivals.release();
    }
  }
}
