package io.pgreflex.reaction.handler;

import io.pgreflex.postgres.ConnectionSettings;
import java.util.Optional;
import java.util.concurrent.Semaphore;

/**
 * A PostgreSQL database that an application writes to through a pool and transactions of its own.
 */
public interface ApplicationDatabase {
  /** A handler's call. */
  interface Call {
    void run() throws Exception;
  }

  /** One thread at a time uses it, though not always the same. */
  interface OpenTransaction {
    /** Makes the call within this transaction, and sends all of its writes before it returns. */
    void include(Call call) throws Exception;

    /** Runs statements, and returns the first value of the first of them, as text. */
    Optional<String> execute(String sql) throws Exception;

    void commit() throws Exception;

    /** It does not throw, and may follow a commit that has failed. */
    void rollback();
  }

  /** How pgreflex itself reaches the database, as the same role. */
  ConnectionSettings settings();

  /** A permit for each connection that all handlers together may hold. */
  Semaphore connections();

  OpenTransaction begin() throws Exception;
}
