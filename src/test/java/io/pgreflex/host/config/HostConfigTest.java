package io.pgreflex.host.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.pgreflex.fault.Fault;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HostConfigTest {
  private static final String SHOP = "sources: [{kind: postgres, id: shop, tables: [orders]}]\n";

  @TempDir Path folder;

  @Test
  void theHostListensOnlyOnLoopbackUnlessToldOtherwise() throws IOException {
    HostConfig config = load(SHOP);
    assertThat(config.host() + ":" + config.port()).isEqualTo("127.0.0.1:8080");
    assertThat(config.state()).isNull();
  }

  @Test
  void aCollectorIsOptionalAndItsUrlHoldsNoSecret() throws IOException {
    assertThat(load(SHOP + "otlpEndpoint: ${OTLP:-}").otlpEndpoint()).isNull();
    assertThat(mistakes(SHOP + "otlpEndpoint: http://u:${SECRET}@127.0.0.1:4318"))
        .singleElement()
        .asString()
        .startsWith("2: otlpEndpoint must be a URL")
        .doesNotContain("hunter2");
  }

  @Test
  void secretsStayOutOfABlueprintsText() throws IOException {
    HostConfig config =
        load(
            """
            adminToken: ${SECRET}-and-some-more
            state: {dsn: "postgres://keeper:${SECRET}@elsewhere/state"}
            sources: [{kind: postgres, id: shop, password: "${SECRET}", tables: [orders]}]
            """);
    assertThat(config.toString()).contains("keeper@elsewhere").doesNotContain("hunter2");
  }

  @Test
  void anErrorHandlerNeedFollowNothing() throws IOException {
    String reactions =
        """
        errorHandler: page.ops-1
        reactions:
          - {kind: log, id: page.ops-1}
          - {kind: log, id: own}
          - {kind: log, id: print, sources: [shop], errorHandler: own}
        """;
    assertThat(load(SHOP + reactions).reactions()).hasSize(3);
  }

  @Test
  void everyWrongKindIdAndReferenceIsReportedAtItsLine() {
    assertThat(
            mistakes(
                """
                errorHandler: prnit
                sources:
                  - kind: postgres
                    id: shop
                    tabels: [orders]
                  - {kind: postgress, id: other, tables: [a]}
                reactions:
                  - {kind: log, id: print, sources: [shp, other, other]}
                  - {kind: log, id: shop, queries: [other]}
                  - {kind: log, id: a/b, sources: [shop]}
                  - {kind: log, id: idle}
                  - {kind: log, id: typo, source: [shop]}
                  - {kind: log, id: loop, sources: [shop], errorHandler: loop, concurrency: 0}
                port: 70000
                """))
        .containsExactly(
            "1: No reaction has this id. Did you mean print?",
            "5: The key tabels is not known here. Did you mean tables?",
            "6: There is no such kind of source. Did you mean postgres?",
            "8: No source has this id. Did you mean shop?",
            "8: This source is listed twice.",
            "9: A source already has the id shop.",
            "9: other is a source, not a query.",
            "10: An id has up to 100 letters, digits, underscores, dots and dashes, and does not start with a dot or a dash.",
            "11: This reaction follows nothing. Give it queries or sources, or name it as an errorHandler.",
            "12: The key source is not known here. Did you mean sources?",
            "13: A reaction cannot be its own errorHandler.",
            "13: concurrency must be from 1 to 256, not 0.",
            "14: port must be from 1 to 65535, or 0 for any free one.");
  }

  @Test
  void aQuerysSyntaxAndSourcesAreBothChecked() {
    String queries =
        """
        queries:
          - id: big
            query: MATCH (o:orders RETURN o.id
            sources:
              - sourceId: shpo
        """;
    assertThat(mistakes(SHOP + queries))
        .satisfiesExactly(
            first -> assertThat(first).startsWith("4: In the query, "),
            second -> assertThat(second).isEqualTo("6: No source has this id. Did you mean shop?"));
  }

  @Test
  void aMissingVariableHidesNoOtherMistakeOfItsEntry() {
    assertThat(
            mistakes(
                """
                sources:
                  - kind: postgres
                    id: shop
                    password: ${UNSET}
                    tables:
                      - orders
                      - orders
                """))
        .satisfiesExactly(
            first -> assertThat(first).startsWith("4: The variable UNSET is not set."),
            second -> assertThat(second).startsWith("7: ").endsWith("is listed twice."));
  }

  @Test
  void drasiKeysThatWouldChangeAResultAreRefused() {
    assertThat(
            mistakes(
                """
                autoStart: false
                sources:
                  - {kind: postgres, id: a, tables: [t], autoStart: "${UNSET:-false}"}
                  - {kind: postgres, id: b, tables: [t], bootstrapProvider: {kind: noop}}
                  - {kind: postgres, id: c, tables: [t], bootstrapProvider: {kind: postgres, database: old}}
                queries:
                  - id: q
                    query: MATCH (t:t) RETURN t.id
                    autoStart: false
                    middleware: [{kind: jq, name: shape}]
                    sources:
                      - {sourceId: a, pipeline: [shape]}
                      - {sourceId: b, nodes: [t]}
                      - {sourceId: c, relations: [R]}
                reactions:
                  - {kind: log, id: r, queries: [q], autoStart: false}
                """))
        .map(line -> line.replaceFirst("^(\\d+: \\w+).*", "$1"))
        .containsExactly(
            "1: autoStart",
            "3: autoStart",
            "4: bootstrapProvider",
            "5: bootstrapProvider",
            "9: autoStart",
            "10: middleware",
            "12: pipeline",
            "13: nodes",
            "14: relations",
            "16: autoStart");
  }

  @Test
  void drasiKeysThatSayWhatIsDoneAnywayAreAccepted() throws IOException {
    String yaml =
        """
        sources:
          - {kind: postgres, id: a, database: d, tables: [t], autoStart: true,
             bootstrapProvider: {kind: postgres, database: d}}
        queries:
          - {id: q, query: "MATCH (t:t) RETURN t.id", autoStart: true, middleware: [],
             sources: [{sourceId: a, nodes: [], relations: [], pipeline: []}]}
        """;
    assertThat(load(yaml).queries()).hasSize(1);
  }

  private List<String> mistakes(String yaml) {
    Fault fault = catchThrowableOfType(Fault.class, () -> load(yaml));
    return fault.getMessage().replace(folder.resolve("pgreflex.yaml") + ":", "").lines().toList();
  }

  private HostConfig load(String yaml) throws IOException {
    Path file = Files.writeString(folder.resolve("pgreflex.yaml"), yaml);
    return HostConfig.load(file, Map.of("SECRET", "hunter2"), name -> name);
  }
}
