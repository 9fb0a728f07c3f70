package io.pgreflex.host.config;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.networknt.schema.JsonSchema;
import com.networknt.schema.JsonSchemaFactory;
import com.networknt.schema.SpecVersion;
import io.pgreflex.testkit.ManualPage;
import io.pgreflex.testkit.Unchecked;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.commonmark.node.FencedCodeBlock;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.yaml.snakeyaml.Yaml;

class ConfigSchemaTest {
  private static final Path FILE = Path.of("docs/pgreflex.schema.json");
  private static final String REWRITE = "mvn test -Dtest=ConfigSchemaTest -Dschema.write";
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final JsonNode DERIVED = PublishedSchema.derive();
  private static final JsonSchema SCHEMA =
      JsonSchemaFactory.getInstance(SpecVersion.VersionFlag.V7).getSchema(DERIVED);

  @Test
  void theFileFollowsTheSettingsRecordsAndTheManual() throws IOException {
    if (System.getProperty("schema.write") != null) {
      Files.writeString(FILE, DERIVED.toPrettyString() + "\n");
    }
    assertThat(JSON.readTree(FILE.toFile()).equals(DERIVED))
        .withFailMessage("%s is out of date. Run: %s", FILE, REWRITE)
        .isTrue();
  }

  @Test
  void theManualDescribesEveryKey() {
    List<JsonNode> mappings = new ArrayList<>(DERIVED.findValues("then"));
    mappings.addAll(List.of(DERIVED, DERIVED.at("/properties/queries/items")));
    DERIVED.path("definitions").forEach(mappings::add);
    assertThat(
            mappings.stream()
                .flatMap(mapping -> mapping.path("properties").propertyStream())
                .filter(key -> !key.getValue().has("description"))
                .map(Map.Entry::getKey))
        .as("keys that need a row in a table with the columns Key and Meaning")
        .isEmpty();
  }

  @Test
  void everyExampleAndEveryConfigInTheManualPasses() {
    Map<String, String> configs = new TreeMap<>();
    Stream.of("examples", "deploy", "k8s")
        .flatMap(folder -> ManualPage.files(folder, "/pgreflex.yaml"))
        .forEach(file -> configs.put(file.toString(), Unchecked.get(() -> Files.readString(file))));
    for (ManualPage page : ManualPage.all()) {
      ManualPage.find(page.root(), FencedCodeBlock.class)
          .filter(block -> block.getInfo().equals("yaml"))
          .map(FencedCodeBlock::getLiteral)
          .filter(
              Pattern.compile("(?m)^(sources|queries|reactions|workflows|trigger|state):")
                  .asPredicate())
          .forEach(yaml -> configs.put(page + ":\n" + yaml, yaml));
    }
    // These need a kind that is not built in. CustomReactionTest checks the example.
    configs.keySet().removeIf(place -> place.matches("(?s)\\w+/custom-reaction.*"));
    assertThat(configs)
        .hasSizeGreaterThan(20)
        .allSatisfy((place, yaml) -> assertThat(mistakes(yaml)).as(place).isEmpty());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          port: eighty                                                    | port: '${PORT}'
          logLevel: loud                                                  | logLevel: '${LEVEL:-info}'
          state: {ssl: maybe}                                             | state: {ssl: '${TLS}', password: 0123}
          sorces: []                                                      | x-anchors: []
          sources: [{kind: mysql, id: a}]                                 | sources: [{kind: '${KIND}', id: a}]
          sources: [{kind: postgres, id: a, tabels: [t]}]                 | sources: [{kind: postgres, id: a, autoStart: true}]
          sources: [{kind: postgres, id: a, tables: [{columns: [c]}]}]    | sources: [{kind: postgres, id: a, tables: [t, {name: u}]}]
          reactions: [{kind: http, id: a}]                                | reactions: [{kind: http, id: a, baseUrl: '${URL}'}]
          reactions: [{kind: log, id: a, baseUrl: b}]                     | reactions: [{kind: log, id: a, concurrency: '${N}'}]
          workflows: [{id: a, trigger: b, steps: [{lag: c}]}]             | workflows: [{id: a, trigger: b, steps: [{log: c}]}]
          """)
  void itRefusesAMistakeAndTakesVariablesAndShortForms(String wrong, String right) {
    assertThat(mistakes(wrong)).isNotEmpty();
    assertThat(mistakes(right)).isEmpty();
  }

  private static Set<?> mistakes(String yaml) {
    return SCHEMA.validate((JsonNode) JSON.valueToTree(new Yaml().load(yaml)));
  }
}
