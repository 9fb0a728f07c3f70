package io.pgreflex.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgreflex.fault.Diagnosis;
import io.pgreflex.host.admin.Admin;
import io.pgreflex.host.config.HostConfig;
import io.pgreflex.host.run.Host;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;

/** A folder of examples/, set up as its README says: for a role that is no superuser. */
public final class Example implements AutoCloseable {
  public final Path folder;
  public final TestDatabase database = TestPostgres.shared().newDatabase();
  public final Map<String, String> environment = new HashMap<>();

  private final String role = "owner_" + database.name();

  public Example(String name) {
    folder = Path.of("examples", name).toAbsolutePath();
    database.sql(
        "CREATE ROLE %s LOGIN REPLICATION PASSWORD 'secret'".formatted(role),
        "ALTER DATABASE %s OWNER TO %s".formatted(database.name(), role));
    environment.put("DATABASE_URL", database.dsn().replace("postgres@", role + ":secret@"));
    load("schema.sql");
  }

  /** Runs one of its SQL files as that role. */
  public void load(String file) {
    database.sql("SET ROLE " + role, Unchecked.get(() -> Files.readString(folder.resolve(file))));
  }

  public Path config() {
    return folder.resolve("pgreflex.yaml");
  }

  /** Starts a host in this process, once doctor has found no error, and waits until it is ready. */
  public Host start(Function<String, Object> handlers) {
    HostConfig config = HostConfig.load(config(), environment, handlers);
    assertThat(new Admin(config).doctor()).noneMatch(each -> each.level() == Diagnosis.Level.ERROR);
    Host host = Host.start(config);
    Eventually.holds(() -> assertThat(host.unready()).isEmpty());
    return host;
  }

  public Host start() {
    return start(name -> name);
  }

  @Override
  public void close() {
    database.close();
  }
}
