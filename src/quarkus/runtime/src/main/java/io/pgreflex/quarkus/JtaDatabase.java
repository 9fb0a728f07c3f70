package io.pgreflex.quarkus;

import jakarta.enterprise.inject.Instance;
import jakarta.transaction.Status;
import jakarta.transaction.Transaction;
import jakarta.transaction.TransactionManager;
import java.sql.Connection;
import java.sql.Statement;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import javax.sql.DataSource;
import org.jboss.logging.Logger;

/** The default JDBC datasource, within transactions that a {@code @Transactional} handler joins. */
public final class JtaDatabase extends DefaultPool {
  private static final Logger LOG = Logger.getLogger(JtaDatabase.class);

  // Each call has a time-out of its own, and a source's transaction may be of any size.
  private static final int TIMEOUT_SECONDS = 7 * 24 * 3600;

  /** Sends the writes that a library has held back in the current transaction. */
  interface Flusher {
    void flush();
  }

  private final TransactionManager manager;
  private final Instance<DataSource> datasource;
  private final List<Flusher> flushers;

  JtaDatabase(
      TransactionManager manager, Instance<DataSource> datasource, Instance<Flusher> flushers) {
    super("jdbc");
    this.manager = manager;
    this.datasource = datasource;
    this.flushers = flushers.stream().toList();
  }

  @Override
  public OpenTransaction begin() throws Exception {
    manager.setTransactionTimeout(TIMEOUT_SECONDS);
    try {
      manager.begin();
    } finally {
      manager.setTransactionTimeout(0);
    }
    try {
      // Hibernate cleans up after a rollback only on the thread that has opened its session.
      flushers.forEach(Flusher::flush);
    } catch (RuntimeException e) {
      manager.rollback();
      throw e;
    }
    return new Suspended(manager.suspend());
  }

  /** It belongs to a thread only while that thread works in it. */
  private final class Suspended implements OpenTransaction {
    private final Transaction transaction;

    Suspended(Transaction transaction) {
      this.transaction = transaction;
    }

    @Override
    public void include(Call call) throws Exception {
      within(
          () ->
              RequestScope.around(
                  () -> {
                    call.run();
                    if (transaction.getStatus() != Status.STATUS_ACTIVE) {
                      throw new IllegalStateException(
                          "The call has returned, but its transaction is marked for rollback.");
                    }
                    flushers.forEach(Flusher::flush);
                  }));
    }

    @Override
    public Optional<String> execute(String sql) throws Exception {
      AtomicReference<String> value = new AtomicReference<>();
      within(
          () -> {
            try (Connection connection = datasource.get().getConnection();
                Statement statement = connection.createStatement()) {
              if (statement.execute(sql) && statement.getResultSet().next()) {
                value.set(statement.getResultSet().getString(1));
              }
            }
          });
      return Optional.ofNullable(value.get());
    }

    @Override
    public void commit() throws Exception {
      within(manager::commit);
    }

    @Override
    public void rollback() {
      try {
        if (transaction.getStatus() == Status.STATUS_ACTIVE
            || transaction.getStatus() == Status.STATUS_MARKED_ROLLBACK) {
          within(manager::rollback);
        }
      } catch (Exception e) {
        LOG.debug("A rollback has failed, so its connection is lost.", e);
      }
    }

    private void within(Call work) throws Exception {
      manager.resume(transaction);
      try {
        work.run();
      } finally {
        manager.suspend();
      }
    }
  }
}
