package io.pgreflex.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import org.testcontainers.containers.Container;
import org.testcontainers.containers.GenericContainer;
import org.testcontainers.containers.wait.strategy.Wait;
import org.testcontainers.images.builder.Transferable;

/** PostgreSQL in a container that outlives its restarts, and so keeps its port. */
final class ContainerServer implements Server {
  private static final String DATA = "/tmp/data";

  private final GenericContainer<?> container;

  ContainerServer(String version) throws Exception {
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
    asPostgres("pg_ctl -w -l /tmp/log -o '-F -h * -N 300' -D " + DATA + " start");
  }

  @Override
  public void stop(boolean crash) throws Exception {
    asPostgres("pg_ctl -w -m " + (crash ? "immediate" : "fast") + " -D " + DATA + " stop");
  }

  @Override
  public void write(String name, String content) throws Exception {
    container.copyFileToContainer(Transferable.of(content), "/tmp/upload");
    asPostgres("install -m 600 /tmp/upload " + DATA + "/" + name);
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
