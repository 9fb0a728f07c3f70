package io.pgreflex.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.testcontainers.containers.Container;
import org.testcontainers.containers.GenericContainer;
import org.testcontainers.containers.wait.strategy.Wait;
import org.testcontainers.images.builder.Transferable;
import org.testcontainers.utility.MountableFile;

/** PostgreSQL in a container that outlives its restarts, and so keeps its port. */
final class ContainerServer implements ServerProcess {
  private static final String DATA = "/tmp/data";

  private final GenericContainer<?> container;
  private final int connections;

  ContainerServer(String version, int connections) throws Exception {
    this.connections = connections;
    container = new GenericContainer<>("postgres:" + version.substring(0, version.indexOf('.')));
    container
        .withCreateContainerCmdModifier(command -> command.getHostConfig().withInit(true))
        .withCommand("sleep", "infinity")
        .withExposedPorts(5432)
        .waitingFor(Wait.forSuccessfulCommand("true"))
        .start();
    asPostgres("initdb -A trust -E UTF8 --locale=C -D " + DATA);
    write("pg_hba.conf", "host all postgres all trust\n");
  }

  @Override
  public void start() throws Exception {
    asPostgres("pg_ctl -w -l /tmp/log -o '-F -h * -N " + connections + "' -D " + DATA + " start");
  }

  @Override
  public void stop(boolean crash) throws Exception {
    String stop = "pg_ctl -w -m " + (crash ? "immediate" : "fast") + " -D " + DATA + " stop";
    asPostgres("test ! -e " + DATA + "/postmaster.pid || " + stop);
  }

  @Override
  public void write(String name, String content) throws Exception {
    container.copyFileToContainer(Transferable.of(content), "/tmp/upload");
    asPostgres("install -m 600 /tmp/upload " + DATA + "/" + name);
  }

  @Override
  public void pack(Path archive) throws Exception {
    asPostgres("tar -cf /tmp/packed.tar -C " + DATA + " .");
    container.copyFileFromContainer("/tmp/packed.tar", archive.toString());
  }

  @Override
  public void unpack(Path archive) throws Exception {
    container.copyFileToContainer(MountableFile.forHostPath(archive, 0644), "/tmp/upload.tar");
    asPostgres(
        "rm -r %1$s && mkdir -m 700 %1$s && tar -xf /tmp/upload.tar -C %1$s".formatted(DATA));
  }

  @Override
  public String addressForPeers() {
    var networks = container.getContainerInfo().getNetworkSettings().getNetworks();
    return "host=" + networks.values().iterator().next().getIpAddress() + " port=5432";
  }

  @Override
  public void discard() {
    container.stop();
  }

  @Override
  public String host() {
    return container.getHost();
  }

  @Override
  public int port() {
    return container.getMappedPort(5432);
  }

  private void asPostgres(String command) throws Exception {
    Container.ExecResult result =
        container.execInContainer("gosu", "postgres", "sh", "-f", "-c", command);
    assertThat(result.getExitCode()).as(result.getStderr()).isZero();
  }
}
