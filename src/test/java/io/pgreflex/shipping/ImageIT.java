package io.pgreflex.shipping;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.pgreflex.testkit.HostProcess;
import io.pgreflex.testkit.Ports;
import io.pgreflex.testkit.Programs;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.commons.lang3.ArrayUtils;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Builds the image of whichever package was built, on a base of Debian and this JDK, and runs it
 * with no Docker.
 */
@Tag("long")
class ImageIT {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final boolean IS_NATIVE = System.getProperty("native.image.path") != null;
  private static final Path HOME = Path.of("").toAbsolutePath();

  @TempDir Path folder;

  @Test
  void itRunsTheMainJobAsNobodyOnAReadOnlyRoot() throws IOException {
    Stream.of("buildah", "runc", "debootstrap").forEach(Programs::require);
    assumeTrue(System.getProperty("user.name").equals("root"), "It must run as root.");
    assumeTrue(Runtime.version().feature() >= 25, "The image needs JDK 25.");
    String dockerfile = IS_NATIVE ? "deploy/Dockerfile.native" : "deploy/Dockerfile";
    buildah(
        "bud",
        "--isolation=chroot",
        "--pull-never",
        "--build-arg=BASE=" + base(),
        "-f",
        dockerfile,
        "-t",
        "pgreflex",
        ".");

    try (InstalledShop shop = new InstalledShop(HOME, HOME)) {
      String port = String.valueOf(Ports.free());
      writeBundle(
          List.of(
              "PORT=" + port,
              "SHOP_DSN=" + shop.source.dsn(),
              "REPORTING_DSN=" + shop.target.dsn(),
              "PGREFLEX_JAVA_OPTS=-Xmx512m -XX:AOTMode=on -XX:AOTCache=/opt/pgreflex/app/pgreflex.aot"));
      try (HostProcess host =
          HostProcess.start(
              folder,
              Map.of("PORT", port),
              Programs.require("runc").toString(),
              "--root=state",
              "run",
              "pgreflex-" + port)) {
        host.awaitReady();
        shop.trade();
        assertThat(host.terminate().exitCode()).as(host.output()).isZero();
      }
    }
  }

  private String base() {
    String root = folder.resolve("debian").toString();
    run(Programs.require("debootstrap").toString(), "--variant=minbase", "bookworm", root);
    String base = buildah("from", "scratch");
    buildah("copy", base, root, "/");
    buildah("copy", base, System.getProperty("java.home"), "/opt/java");
    buildah(
        "config", "--env=PATH=/opt/java/bin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin", base);
    buildah("commit", base, "base");
    return "localhost/base";
  }

  /** With the image's own user, command and variables, and this machine's network. */
  private void writeBundle(List<String> variables) throws IOException {
    JsonNode image =
        JSON.readTree(buildah("inspect", "--type=image", "pgreflex")).at("/OCIv1/config");
    assertThat(image.get("User").asText()).isEqualTo("65534:65534");
    run(Programs.require("runc").toString(), "spec", "--bundle", folder.toString());
    File file = folder.resolve("config.json").toFile();
    JsonNode bundle = JSON.readTree(file);
    bundle
        .withObject("/root")
        .put("path", buildah("mount", buildah("from", "--pull-never", "pgreflex")))
        .put("readonly", true);
    ObjectNode process =
        bundle
            .withObject("/process")
            .put("terminal", false)
            .put("cwd", image.get("WorkingDir").asText());
    process.withObject("/user").put("uid", 65534).put("gid", 65534);
    process
        .putArray("args")
        .addAll((ArrayNode) image.get("Entrypoint"))
        .addAll((ArrayNode) image.get("Cmd"));
    variables.forEach(process.putArray("env").addAll((ArrayNode) image.get("Env"))::add);
    bundle
        .withArray(JsonPointer.compile("/linux/namespaces"))
        .removeIf(each -> each.get("type").asText().equals("network"));
    ArrayNode mounts = bundle.withArray("/mounts");
    mounts.addPOJO(Map.of("destination", "/tmp", "type", "tmpfs", "source", "tmpfs"));
    Map.of(
            "/etc/pgreflex/pgreflex.yaml",
            HOME + "/examples/shop/pgreflex.yaml",
            "/etc/hosts",
            "/etc/hosts")
        .forEach(
            (to, from) ->
                mounts.addPOJO(
                    Map.of("destination", to, "source", from, "options", List.of("bind", "ro"))));
    JSON.writeValue(file, bundle);
  }

  private String buildah(String... arguments) {
    return run(
        ArrayUtils.addAll(
            new String[] {
              "buildah",
              "--storage-driver=vfs",
              "--root=" + folder + "/images",
              "--runroot=" + folder + "/run"
            },
            arguments));
  }

  private static String run(String... command) {
    HostProcess.Outcome outcome =
        HostProcess.start(HOME, Map.of(), command).outcome(Duration.ofMinutes(15));
    assertThat(outcome.exitCode()).as(outcome.output()).isZero();
    return outcome.output().strip();
  }
}
