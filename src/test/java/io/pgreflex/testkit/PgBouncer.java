package io.pgreflex.testkit;

import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.DriverManager;
import java.util.List;

/** PgBouncer in transaction mode, with one connection to each database of a test's server. */
public final class PgBouncer implements AutoCloseable {
  private final int port = Ports.free();
  private final Process process;

  /**
   * @param ignored the start-up parameters that it is to ignore
   */
  public PgBouncer(TestPostgres server, String ignored, Path folder) throws IOException {
    this(server, ignored, folder, "");
  }

  /**
   * @param settings lines that override the usual ones, such as {@code pool_mode = session}
   */
  public PgBouncer(TestPostgres server, String ignored, Path folder, String settings)
      throws IOException {
    String program = Programs.require("pgbouncer").toString();
    Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwxr-xr-x"));
    String config =
        """
        [databases]
        * = host=127.0.0.1 port=%d user=postgres
        [pgbouncer]
        listen_addr = 127.0.0.1
        listen_port = %d
        unix_socket_dir =
        auth_type = any
        pool_mode = transaction
        default_pool_size = 1
        ignore_startup_parameters = %s
        %s
        %s
        """
            .formatted(
                server.port(),
                port,
                ignored,
                settings,
                "root".equals(System.getProperty("user.name")) ? "user = nobody" : "");
    process =
        new ProcessBuilder(
                program, "-q", Files.writeString(folder.resolve("ini"), config).toString())
            .start();
    Eventually.holds(() -> new Socket(InetAddress.getLoopbackAddress(), port).close());
  }

  public String dsn(TestDatabase database) {
    return "postgres://postgres@127.0.0.1:" + port + "/" + database.name();
  }

  /**
   * What a client of the pool can notice of earlier ones: settings, statements, locks, channels.
   */
  public List<String> leftovers(TestDatabase database) {
    String sql =
        """
        SELECT concat_ws(' ', name, setting, 'for', reset_val) FROM pg_settings WHERE source = 'session' AND setting <> reset_val
          AND name NOT IN ('application_name', 'client_encoding', 'TimeZone')
        UNION ALL SELECT name FROM pg_prepared_statements
        UNION ALL SELECT 'advisory lock' FROM pg_locks WHERE locktype = 'advisory' AND pid = pg_backend_pid()
        UNION ALL SELECT pg_listening_channels()""";
    String url =
        "jdbc:postgresql://127.0.0.1:%d/%s?preferQueryMode=simple".formatted(port, database.name());
    return TestDatabase.rows(() -> DriverManager.getConnection(url, "postgres", ""), sql);
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}
