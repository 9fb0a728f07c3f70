package io.pgreflex.quarkus;

import io.vertx.sqlclient.Pool;
import io.vertx.sqlclient.SqlConnection;
import io.vertx.sqlclient.Transaction;
import jakarta.enterprise.inject.Instance;
import java.util.Optional;

/** The default reactive datasource, whose connection a method takes as a parameter. */
public final class VertxDatabase extends DefaultPool implements ReactiveDatabase {
  private static final ThreadLocal<SqlConnection> CURRENT = new ThreadLocal<>();

  private final Instance<Pool> pool;

  VertxDatabase(Instance<Pool> pool) {
    super("reactive");
    this.pool = pool;
  }

  @Override
  public Object connection(Class<?> type) {
    SqlConnection connection = CURRENT.get();
    return type.isInstance(connection)
        ? connection
        : io.vertx.mutiny.sqlclient.SqlConnection.newInstance(connection);
  }

  @Override
  public OpenTransaction begin() throws Exception {
    return AsyncResults.await(
        pool.get()
            .getConnection()
            .compose(
                connection ->
                    connection
                        .begin()
                        .map(begun -> new Borrowed(connection, begun))
                        .onFailure(any -> connection.close())));
  }

  private record Borrowed(SqlConnection connection, Transaction transaction)
      implements OpenTransaction {
    @Override
    public void include(Call call) throws Exception {
      CURRENT.set(connection);
      try {
        call.run();
      } finally {
        CURRENT.remove();
      }
    }

    @Override
    public Optional<String> execute(String sql) throws Exception {
      return AsyncResults.await(connection.query(sql).execute()).stream()
          .findFirst()
          .map(row -> String.valueOf(row.getValue(0)));
    }

    @Override
    public void commit() throws Exception {
      AsyncResults.await(transaction.commit());
      var unused = connection.close();
    }

    /** The pool rolls back a connection that comes back in a transaction. */
    @Override
    public void rollback() {
      var unused = connection.close();
    }
  }
}
