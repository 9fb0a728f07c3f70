package io.pgreflex.shipping;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.introspect.Annotated;
import com.fasterxml.jackson.databind.introspect.JacksonAnnotationIntrospector;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import io.fabric8.knative.eventing.v1.Broker;
import io.fabric8.knative.eventing.v1.Trigger;
import io.fabric8.knative.eventing.v1alpha1.KafkaSink;
import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Service;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.fabric8.kubernetes.api.model.batch.v1.Job;
import io.fabric8.kubernetes.api.model.policy.v1.PodDisruptionBudget;
import io.pgreflex.cli.BuildInfo;
import io.pgreflex.cli.Main;
import io.pgreflex.host.config.HostConfig;
import io.pgreflex.testkit.Unchecked;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Holds k8s/ to the models of Kubernetes and Knative, and its configs to our own rules. */
class ManifestsTest {
  private static final List<Class<? extends HasMetadata>> MODELS =
      List.of(
          Deployment.class,
          Job.class,
          PodDisruptionBudget.class,
          Service.class,
          io.fabric8.knative.serving.v1.Service.class,
          Broker.class,
          Trigger.class,
          KafkaSink.class);

  /** The Secret of docs/deployment.md, and what Kubernetes and Knative add. */
  private static final Map<String, String> ENVIRONMENT =
      Map.of(
          "ADMIN_TOKEN", "0123456789abcdef",
          "SHOP_DSN", "postgres://reader:secret@db/shop",
          "KAFKA_SERVERS", "kafka:9092",
          "EVENT_SECRET", "whsec_" + Base64.getEncoder().encodeToString(new byte[32]),
          "NAMESPACE", "shop",
          "PORT", "8080");

  /** The models would otherwise keep an unknown key among their additional properties. */
  private static final ObjectMapper STRICT =
      YAMLMapper.builder()
          .enable(JsonParser.Feature.STRICT_DUPLICATE_DETECTION)
          .annotationIntrospector(
              new JacksonAnnotationIntrospector() {
                @Override
                public Boolean hasAnySetter(Annotated member) {
                  return false;
                }
              })
          .build();

  static Stream<Path> folders() throws IOException {
    try (Stream<Path> overlays = Files.list(Path.of("k8s/overlays"))) {
      return Stream.concat(Stream.of(Path.of("k8s/base")), overlays).toList().stream();
    }
  }

  @ParameterizedTest
  @MethodSource("folders")
  void everyManifestFitsItsModelAndEveryConfigIsValid(Path folder) {
    List<JsonNode> manifests = manifests(folder);
    assertThat(manifests).isNotEmpty().allSatisfy(ManifestsTest::parse);

    List<Path> used = new ArrayList<>(listed(folder, "resources"));
    used.addAll(listed(folder, "configurations"));
    used.add(folder.resolve("kustomization.yaml"));
    for (JsonNode generator : kustomization(folder).path("configMapGenerator")) {
      Path config = folder.resolve(generator.at("/files/0").asText().replace("pgreflex.yaml=", ""));
      HostConfig hostConfig = HostConfig.load(config, ENVIRONMENT, handler -> handler);
      assertThat(hostConfig.port()).isEqualTo(8080);
      used.add(config);
    }
    assertThat(folder).isDirectoryNotContaining(file -> !used.contains(file));
  }

  @ParameterizedTest
  @MethodSource("folders")
  void everyContainerIsConfinedAndRunsACommandOfThisVersion(Path folder) throws IOException {
    List<JsonNode> pods =
        manifests(folder).stream()
            .flatMap(each -> each.findParents("containers").stream())
            .toList();
    assertThat(pods).isNotEmpty();
    for (JsonNode pod : pods) {
      Container container = STRICT.treeToValue(pod.at("/containers/0"), Container.class);
      assertThat(container.getImage())
          .isEqualTo("pgreflex:" + BuildInfo.version().replace("-SNAPSHOT", ""));
      assertThat(container.getSecurityContext().getReadOnlyRootFilesystem()).isTrue();
      assertThat(pod.findPath("runAsNonRoot").asBoolean()).isTrue();
      assertThat(container.getResources().getLimits()).containsKey("memory");
      Main.commandLine().parseArgs(container.getArgs().toArray(String[]::new));
    }
  }

  @Test
  void aMisspeltKeyWouldBeCaught() throws IOException {
    String job = Files.readString(Path.of("k8s/overlays/copy-job/job.yaml"));
    JsonNode wrong = STRICT.readTree(job.replace("mountPath", "mountpath"));
    assertThatThrownBy(() -> parse(wrong)).hasMessageContaining("mountpath");
  }

  private static void parse(JsonNode manifest) throws IOException {
    Class<? extends HasMetadata> model =
        MODELS.stream()
            .filter(each -> HasMetadata.getKind(each).equals(manifest.path("kind").asText()))
            .filter(
                each ->
                    HasMetadata.getApiVersion(each).equals(manifest.path("apiVersion").asText()))
            .findAny()
            .orElseThrow();
    assertThat(STRICT.treeToValue(manifest, model).getMetadata().getName()).startsWith("pgreflex");
  }

  private static List<JsonNode> manifests(Path folder) {
    return listed(folder, "resources").stream()
        .flatMap(file -> (Files.isDirectory(file) ? manifests(file) : documents(file)).stream())
        .toList();
  }

  private static List<Path> listed(Path folder, String key) {
    return kustomization(folder)
        .path(key)
        .valueStream()
        .map(name -> folder.resolve(name.asText()))
        .toList();
  }

  private static JsonNode kustomization(Path folder) {
    return documents(folder.resolve("kustomization.yaml")).get(0);
  }

  private static List<JsonNode> documents(Path file) {
    return Unchecked.get(
        () -> STRICT.readerFor(JsonNode.class).<JsonNode>readValues(file.toFile()).readAll());
  }
}
