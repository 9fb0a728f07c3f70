package io.pgreflex.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import io.zonky.test.db.postgres.embedded.EmbeddedPostgres;
import io.zonky.test.db.postgres.embedded.PgBinaryResolver;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.apache.commons.io.FileUtils;

/** PostgreSQL from the binaries that the build copies to target/postgres. */
final class EmbeddedServer implements ServerProcess {
  /** A record, since the library unpacks once for each resolver that is equal. */
  private record Binaries(String version) implements PgBinaryResolver {
    @Override
    public InputStream getPgBinary(String system, String hardware) throws IOException {
      try (ZipFile jar = new ZipFile("target/postgres/" + version + ".jar")) {
        ZipEntry archive =
            jar.stream().filter(e -> e.getName().endsWith(".txz")).findFirst().orElseThrow();
        return new ByteArrayInputStream(jar.getInputStream(archive).readAllBytes());
      }
    }
  }

  private final int connections;
  private final Path data;
  private final int port = Ports.free();
  private PgBinaryResolver binaries;
  private EmbeddedPostgres running;

  EmbeddedServer(String version, int connections) throws IOException {
    this.connections = connections;
    this.binaries = new Binaries(version);
    this.data = Files.createTempDirectory("pgreflex-test");
  }

  /** Counts from the next start. */
  void useBinaries(PgBinaryResolver others) {
    binaries = others;
  }

  @Override
  public void start() throws IOException {
    running =
        EmbeddedPostgres.builder()
            .setPgBinaryResolver(binaries)
            .setDataDirectory(data)
            .setCleanDataDirectory(false)
            .setRegisterShutdownHook(false)
            .setPort(port)
            .setLocaleConfig("locale", "C")
            .setServerConfig("synchronous_commit", "on")
            .setServerConfig("max_connections", String.valueOf(connections))
            .setOutputRedirector(ProcessBuilder.Redirect.DISCARD)
            .setErrorRedirector(ProcessBuilder.Redirect.DISCARD)
            .setPGStartupWait(Duration.ofMinutes(2))
            .start();
  }

  @Override
  public void stop(boolean crash) throws Exception {
    if (running == null) {
      return;
    }
    if (crash) {
      String pid = Files.readAllLines(data.resolve("postmaster.pid")).get(0);
      new ProcessBuilder("sh", "-c", "kill -QUIT " + pid).start().waitFor();
    }
    running.close();
    running = null;
    Eventually.holds(() -> assertThat(data.resolve("postmaster.pid")).doesNotExist());
  }

  @Override
  public void write(String name, String content) throws IOException {
    Path file = Files.writeString(data.resolve(name), content);
    Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-------"));
  }

  @Override
  public void pack(Path archive) throws Exception {
    tar("-cf", archive.toString(), ".");
  }

  @Override
  public void unpack(Path archive) throws Exception {
    FileUtils.cleanDirectory(data.toFile());
    tar("-xf", archive.toString());
  }

  @Override
  public String addressForPeers() {
    return "host=localhost port=" + port;
  }

  @Override
  public void discard() throws Exception {
    stop(true);
    FileUtils.deleteDirectory(data.toFile());
  }

  @Override
  public String host() {
    return "localhost";
  }

  @Override
  public int port() {
    return port;
  }

  private void tar(String... arguments) throws Exception {
    ProcessBuilder tar = new ProcessBuilder("tar").directory(data.toFile()).inheritIO();
    tar.command().addAll(List.of(arguments));
    assertThat(tar.start().waitFor()).isZero();
  }
}
