package io.pgreflex.testkit;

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
public final class Postgres implements AutoCloseable {
  private static final Map<String, Postgres> SHARED = new HashMap<>();
  private static final AtomicInteger DATABASES = new AtomicInteger();

  private final Server server;

  private Postgres(String version, String... settings) {
    boolean docker = DockerClientFactory.instance().isDockerAvailable();
    server =
        Unchecked.get(() -> docker ? new ContainerServer(version) : new EmbeddedServer(version));
    start();
    write("pg_hba.conf", "host all postgres all trust\nhost all all all scram-sha-256\n");
    configure(
        Stream.concat(
                Stream.of(
                    "wal_level = logical", "max_replication_slots = 50", "max_wal_senders = 50"),
                Stream.of(settings))
            .toArray(String[]::new));
  }

  /** The server that most tests share. They must neither restart nor reconfigure it. */
  public static Postgres shared() {
    return shared("postgres.version");
  }

  /** Another such server, of the oldest version that is supported. */
  public static Postgres oldest() {
    return shared("postgres.oldest.version");
  }

  /** For {@code @MethodSource("io.pgreflex.testkit.Postgres#versions")}. */
  public static Stream<Postgres> versions() {
    return Stream.of(oldest(), shared());
  }

  /** A server of the test's own, with settings such as {@code "max_wal_senders = 1"}. */
  public static Postgres own(String... settings) {
    return new Postgres(System.getProperty("postgres.version"), settings);
  }

  private static synchronized Postgres shared(String versionProperty) {
    return SHARED.computeIfAbsent(
        versionProperty,
        name -> {
          Postgres postgres = new Postgres(System.getProperty(name));
          Runtime.getRuntime().addShutdownHook(new Thread(postgres::discard));
          return postgres;
        });
  }

  /**
   * @param options what follows the name in CREATE DATABASE
   */
  public Database newDatabase(String options) {
    return createDatabase("db" + DATABASES.incrementAndGet(), options);
  }

  public Database newDatabase() {
    return newDatabase("");
  }

  public Database createDatabase(String name, String options) {
    admin().sql("CREATE DATABASE " + name + " " + options);
    return new Database(this, name);
  }

  /** The database "postgres". */
  public Database admin() {
    return new Database(this, "postgres");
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
    Certificate certificate = Certificate.forLoopback();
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

  private void discard() {
    Unchecked.run(server::discard);
  }
}
