package io.pgreflex.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.testcontainers.DockerClientFactory;

/**
 * A real PostgreSQL with logical replication: in a container where Docker runs, embedded elsewhere.
 * The superuser "postgres" is trusted, and every other role logs in with SCRAM.
 */
public final class TestPostgres implements AutoCloseable {
  private static final Map<String, TestPostgres> SHARED = new HashMap<>();
  private static final int MANY_CONNECTIONS = 300;
  private static final AtomicInteger DATABASES = new AtomicInteger();

  private final ServerProcess server;

  private TestPostgres(String version, int connections, String... settings) {
    this(newServer(version, connections), settings);
  }

  private TestPostgres(ServerProcess server, String[] settings) {
    this.server = server;
    start();
    write(
        "pg_hba.conf", "host all,replication postgres all trust\nhost all all all scram-sha-256\n");
    configure(
        Stream.concat(
                Stream.of(
                    "wal_level = logical", "max_replication_slots = 50", "max_wal_senders = 50"),
                Stream.of(settings))
            .toArray(String[]::new));
  }

  private TestPostgres(ServerProcess server) {
    this.server = server;
  }

  private static ServerProcess newServer(String version, int connections) {
    boolean docker = DockerClientFactory.instance().isDockerAvailable();
    return Unchecked.get(
        () ->
            docker
                ? new ContainerServer(version, connections)
                : new EmbeddedServer(version, connections));
  }

  /** The server that most tests share. They must neither restart nor reconfigure it. */
  public static TestPostgres shared() {
    return shared("postgres.version");
  }

  /** Another such server, of the oldest version that is supported. */
  public static TestPostgres oldest() {
    return shared("postgres.oldest.version");
  }

  /** For {@code @MethodSource("io.pgreflex.testkit.TestPostgres#versions")}. */
  public static Stream<TestPostgres> versions() {
    return Stream.of(oldest(), shared());
  }

  /** A server of the test's own, with settings such as {@code "max_wal_senders = 1"}. */
  public static TestPostgres own(String... settings) {
    return new TestPostgres(System.getProperty("postgres.version"), MANY_CONNECTIONS, settings);
  }

  /** A server of the test's own, with PostgreSQL's default limits. */
  public static TestPostgres withDefaultLimits() {
    return new TestPostgres(
        System.getProperty("postgres.version"),
        100,
        "max_replication_slots = 10",
        "max_wal_senders = 10");
  }

  /** One with a clock of its own. It is never in a container. */
  public static TestPostgres own(FakeClock clock) {
    EmbeddedServer server =
        Unchecked.get(
            () -> new EmbeddedServer(System.getProperty("postgres.version"), MANY_CONNECTIONS));
    TestPostgres postgres = new TestPostgres(server, new String[0]);
    String bin = postgres.admin().value("SELECT setting FROM pg_config WHERE name = 'BINDIR'");
    server.useBinaries(clock.wrap(Path.of(bin)));
    postgres.configure();
    return postgres;
  }

  private static synchronized TestPostgres shared(String versionProperty) {
    return SHARED.computeIfAbsent(
        versionProperty,
        name -> {
          TestPostgres postgres = new TestPostgres(System.getProperty(name), MANY_CONNECTIONS);
          Runtime.getRuntime().addShutdownHook(new Thread(postgres::discard));
          return postgres;
        });
  }

  /**
   * @param options what follows the name in CREATE DATABASE
   */
  public TestDatabase newDatabase(String options) {
    return createDatabase("db" + DATABASES.incrementAndGet(), options);
  }

  public TestDatabase newDatabase() {
    return newDatabase("");
  }

  public TestDatabase createDatabase(String name, String options) {
    admin().sql("CREATE DATABASE " + name + " " + options);
    return new TestDatabase(this, name);
  }

  /** The database "postgres". */
  public TestDatabase admin() {
    return new TestDatabase(this, "postgres");
  }

  /** Applies settings, and restarts. */
  public void configure(String... settings) {
    for (String setting : settings) {
      admin().sql("ALTER SYSTEM SET " + setting);
    }
    stop();
    start();
  }

  /** Turns TLS on, and returns the file of the certificate to trust. */
  public Path enableTls() {
    TestCertificate certificate = TestCertificate.forLoopback();
    write("server.crt", Unchecked.get(() -> Files.readString(certificate.file())));
    write("server.key", certificate.privateKey());
    configure("ssl = on");
    return certificate.file();
  }

  /** Writes a file in the data directory. */
  public void write(String name, String content) {
    Unchecked.run(() -> server.write(name, content));
  }

  public void start() {
    Unchecked.run(server::start);
  }

  public void stop() {
    Unchecked.run(() -> server.stop(false));
  }

  public void crash() {
    Unchecked.run(() -> server.stop(true));
  }

  /** A copy of a cluster's files, slots included. */
  public record Backup(Path archive) implements AutoCloseable {
    @Override
    public void close() {
      Unchecked.run(() -> Files.delete(archive));
    }
  }

  /** Copies the files of the server, which must have been stopped or have crashed. */
  public Backup copyFiles() {
    Path archive = Unchecked.get(() -> Files.createTempFile("pgreflex-test", ".tar"));
    Unchecked.run(() -> server.pack(archive));
    return new Backup(archive);
  }

  /** Copies the files between a stop and a start. */
  public Backup backup() {
    stop();
    Backup backup = copyFiles();
    start();
    return backup;
  }

  /** Goes back to the backup, on the same timeline. */
  public void restore(Backup backup) {
    replaceFiles(backup);
    start();
  }

  /** Starts the backup as a standby at this server's address, and promotes it. */
  public void promote(Backup backup) {
    replaceFiles(backup);
    promote();
  }

  /** Starts the stopped server as a standby, and promotes it: a new timeline that lacks nothing. */
  public void promote() {
    write("standby.signal", "");
    start();
    admin().sql("SELECT pg_promote()");
  }

  /** A streaming standby on the physical slot "standby". See {@link #syncSlotsTo}. */
  public TestPostgres newStandby() {
    admin().sql("SELECT pg_create_physical_replication_slot('standby', true)");
    TestPostgres standby =
        new TestPostgres(newServer(System.getProperty("postgres.version"), MANY_CONNECTIONS));
    try (Backup base = backup()) {
      standby.replaceFiles(base);
    }
    standby.write("standby.signal", "");
    standby.start();
    standby.admin().sql("SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots");
    standby.reload(
        "SET primary_conninfo = '" + server.addressForPeers() + " user=postgres dbname=postgres'",
        "SET primary_slot_name = standby",
        "SET hot_standby_feedback = on");
    admin().awaitRows("SELECT active FROM pg_replication_slots WHERE slot_name = 'standby'", "t");
    return standby;
  }

  /** Waits until the standby has lasting copies of the failover slots, which must be being read. */
  public void syncSlotsTo(TestPostgres standby) {
    String slots =
        "SELECT slot_name FROM pg_replication_slots WHERE failover AND NOT temporary ORDER BY 1";
    standby.reload("SET sync_replication_slots = on");
    // A copy is temporary until its original has been read past the moment of copying.
    Eventually.holds(
        () -> {
          admin()
              .sql(
                  "SELECT pg_log_standby_snapshot(), pg_logical_emit_message(true, 'test', repeat('x', 5000))");
          assertThat(standby.admin().rows(slots)).isEqualTo(admin().rows(slots));
        });
  }

  /** Applies what follows ALTER SYSTEM, with no restart. */
  public void reload(String... changes) {
    Stream.of(changes).forEach(change -> admin().sql("ALTER SYSTEM " + change));
    admin().sql("SELECT pg_reload_conf()");
  }

  /** Such as 16. */
  public int major() {
    return Integer.parseInt(admin().value("SHOW server_version_num")) / 10_000;
  }

  /** Skips the test on a server that is older than what it is about. */
  public static void assumeAtLeast(int major) {
    assumeTrue(shared().major() >= major, "needs PostgreSQL " + major);
  }

  public String host() {
    return server.host();
  }

  public int port() {
    return server.port();
  }

  /** Does nothing to a shared server, which JUnit would close after a parameterized test. */
  @Override
  public void close() {
    if (!SHARED.containsValue(this)) {
      discard();
    }
  }

  @Override
  public String toString() {
    return "PostgreSQL " + admin().value("SHOW server_version");
  }

  private void replaceFiles(Backup backup) {
    crash();
    Unchecked.run(() -> server.unpack(backup.archive()));
  }

  private void discard() {
    Unchecked.run(server::discard);
  }
}
