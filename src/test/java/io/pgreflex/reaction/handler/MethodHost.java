package io.pgreflex.reaction.handler;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgreflex.host.admin.Admin;
import io.pgreflex.host.config.HostConfig;
import io.pgreflex.host.config.MethodEntries;
import io.pgreflex.host.run.Host;
import io.pgreflex.host.run.HostWaits;
import io.pgreflex.host.run.MethodCheck;
import io.pgreflex.postgres.ConnectionSettings;
import io.pgreflex.testkit.HostProcess;
import io.pgreflex.testkit.TestDatabase;
import io.pgreflex.testkit.TestPostgres;
import io.pgreflex.testkit.Unchecked;
import java.lang.reflect.InvocationTargetException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Semaphore;

/** Runs the annotated methods of plain objects, as the extension does those of beans. */
final class MethodHost implements AutoCloseable {
  private static final ThreadLocal<Connection> CURRENT = new ThreadLocal<>();

  final TestDatabase database =
      TestPostgres.shared()
          .newDatabase()
          .sql(
              "CREATE TABLE orders (id int PRIMARY KEY, total numeric)",
              "CREATE TABLE users (id int PRIMARY KEY)",
              "CREATE TABLE ledger (id int)");
  final Semaphore connections = new Semaphore(2);
  boolean transactional;
  String yaml;
  private Host host;
  private HostConfig config;

  /** Runs a statement in the transaction of the current call. */
  static void write(String sql) throws SQLException {
    try (Statement statement = CURRENT.get().createStatement()) {
      statement.execute(sql);
    }
  }

  MethodHost start(Object... beans) {
    stop();
    List<OnChangeMethod> methods = new ArrayList<>();
    Map<String, Object> handlers = new HashMap<>();
    for (Object bean : beans) {
      for (OnChangeMethod method : OnChangeMethod.allOf(bean.getClass())) {
        methods.add(method);
        handlers.put(
            method.id(),
            new ApplicationHandler(
                method.handler(
                    arguments -> {
                      try {
                        method.method().invoke(bean, arguments);
                      } catch (InvocationTargetException e) {
                        throw (Exception) e.getCause();
                      }
                    }),
                transactional ? new PlainJdbc() : null,
                method));
      }
    }
    config =
        HostConfig.load(
            yaml == null ? null : HostProcess.folderWith(yaml).resolve("pgreflex.yaml"),
            Map.of(),
            handlers::get,
            new MethodEntries("shop", "app", database::settings, methods));
    MethodCheck.run(config, methods);
    host = Host.start(config);
    assertThat(HostWaits.awaitStart(host, Duration.ofMinutes(1))).isTrue();
    if (host.failure().isDone()) {
      throw host.failure().join();
    }
    return this;
  }

  /** Commits each script, and waits until all is handled. */
  MethodHost handle(String... scripts) {
    database.sql(scripts);
    assertThat(HostWaits.awaitHandled(host, Duration.ofMinutes(1)))
        .as(host.unready().toString())
        .isTrue();
    return this;
  }

  Admin admin() {
    return new Admin(config);
  }

  MethodHost stop() {
    Optional.ofNullable(host).ifPresent(Host::close);
    host = null;
    return this;
  }

  @Override
  public void close() {
    stop();
    database.close();
  }

  private final class PlainJdbc implements ApplicationDatabase {
    @Override
    public ConnectionSettings settings() {
      return database.settings();
    }

    @Override
    public Semaphore connections() {
      return connections;
    }

    @Override
    public OpenTransaction begin() throws SQLException {
      Connection connection = database.connect();
      connection.setAutoCommit(false);
      return new OpenTransaction() {
        @Override
        public void include(Call call) throws Exception {
          CURRENT.set(connection);
          call.run();
        }

        @Override
        public Optional<String> execute(String sql) throws SQLException {
          Statement statement = connection.createStatement();
          return statement.execute(sql) && statement.getResultSet().next()
              ? Optional.of(statement.getResultSet().getString(1))
              : Optional.empty();
        }

        @Override
        public void commit() throws SQLException {
          connection.commit();
          connection.close();
        }

        @Override
        public void rollback() {
          Unchecked.run(connection::close);
        }
      };
    }
  }
}
