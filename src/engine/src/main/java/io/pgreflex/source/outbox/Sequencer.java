package io.pgreflex.source.outbox;

import static java.util.Objects.requireNonNullElse;

import io.pgreflex.fault.Fault;
import io.pgreflex.postgres.Session;
import io.pgreflex.source.outbox.OutboxSettings.Delivery;
import java.util.Set;
import org.jboss.logging.Logger;

/** Writes a stream's transactions to {@code pgstream.commits}, each once and none left out. */
interface Sequencer extends AutoCloseable {
  /** The SQLSTATEs for no privilege, a pooler, no free sender or slot, or too low a wal_level. */
  Set<String> NO_REPLICATION =
      Set.of("42501", "28000", "08P01", "42601", "53300", "53400", "55000");

  /** Adds what has committed. With nothing to add it may wait about 100 ms. */
  void advance();

  @Override
  void close();

  static Sequencer open(OutboxSource outbox, Session session) {
    Delivery delivery = requireNonNullElse(outbox.settings().delivery(), Delivery.AUTO);
    if (delivery != Delivery.TABLE) {
      try {
        return SlotSequencer.open(outbox, session);
      } catch (Fault e) {
        if (delivery == Delivery.REPLICATION || !NO_REPLICATION.contains(e.sqlState())) {
          throw e;
        }
        String note =
            "Source %s reads the table of events, in each row's order, as it cannot use replication: %s";
        Logger.getLogger(Sequencer.class).infof(note, outbox.id(), e.problem());
      }
    }
    return new TableSequencer(outbox, session);
  }
}
