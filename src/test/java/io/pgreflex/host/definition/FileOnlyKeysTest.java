package io.pgreflex.host.definition;

import static io.pgreflex.host.definition.StoredDefinitionsTest.define;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.pgreflex.host.admin.Admin;
import io.pgreflex.host.config.HostConfig;
import io.pgreflex.postgres.ConnectionSettings;
import io.pgreflex.testkit.HostProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What comes through the API gets at no secret and no file of the host. Nothing here connects. */
class FileOnlyKeysTest {
  private static final String FILE =
      """
      secretKey: hunter2-hunter2-hunter2-hunter2-hunter2
      sources:
        - {kind: cloudevents, id: door, token: hunter2-hunter2-hunter2}
        - {kind: postgres, id: shop, dsn: 'postgres://ann:hunter2@db/shop', tables: [items]}
      reactions: [{kind: script, id: own, sources: [shop], script: own.js, env: {KEY: hunter2}}]
      workflows:
        - id: flow
          trigger: {uri: 'postgres://?dsn=postgres://ann:hunter2@db/shop&channel=a'}
          steps: [{setHeader: {name: Authorization, value: hunter2}}, {log: hello}]
      """;

  private HostConfig file;

  @BeforeEach
  void load() throws IOException {
    Path folder = HostProcess.folderWith(FILE);
    Files.createFile(folder.resolve("own.js"));
    Files.createFile(Files.createDirectory(folder.resolve("scripts")).resolve("audit.js"));
    file =
        HostConfig.load(
            folder.resolve("pgreflex.yaml"),
            Map.of("PRIVATE", "hunter2", "PGREFLEX_SHARED_USER", "bob"),
            name -> name);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      kind: http, baseUrl: 'http://a/${PRIVATE}'                                  | PGREFLEX_SHARED_
      kind: http, baseUrl: 'https://a', sslRootCert: own.js                       | names a file
      kind: script, script: own.js                                                | folder scripts
      kind: script, script: scripts/../own.js                                     | folder scripts
      kind: script, script: scripts/audit.js, env: {NODE_OPTIONS: x}              | key env
      kind: script, script: scripts/audit.js, runtime: bun                        | key runtime
      kind: workflow, steps: [{process: {script: own.js}}]                        | folder scripts
      kind: workflow, steps: [{to: 'postgres://?dsn=postgres://a/b&table=c'}]     | key to
      kind: kafka, bootstrapServers: 'a:1', properties: {ssl.truststore.location: x} | ssl.truststore.location
      kind: kafka, bootstrapServers: 'a:1', properties: {sasl.jaas.config: 'a.B required;'} | PlainLoginModule
      kind: valkey, url: 'redis://a', dsn: 'postgres://a/b'                       | key dsn
      kind: postgres-table, connection: shop, host: elsewhere                     | host is not known
      kind: postgres-table, dsn: 'postgres://a/b?sslrootcert=own.js'              | as sslrootcert does
      """)
  void itCannotReachIntoTheMachine(String keys, String refusal) {
    assertThat(add(keys).problem())
        .hasMessageContaining(refusal)
        .hasMessageNotContaining("hunter2");
  }

  @Test
  void itMayUseWhatTheOperatorShares() {
    assertThat(add("kind: script, script: scripts/audit.js").problem()).isNull();
    Admin admin = new Admin(file);
    assertThat(admin.scripts()).containsExactly("scripts/audit.js");
    DefinitionEditor editor = new DefinitionEditor(EffectiveConfig.of(file));
    ConnectionSettings typed =
        editor.readConnection(Map.of("host", "db", "user", "${PGREFLEX_SHARED_USER}"));
    assertThat(typed).hasToString("bob@db:5432/bob");
    assertThat(typed.confined()).isTrue();
    assertThat(editor.readConnection(Map.of("connection", "shop"))).hasToString("ann@db:5432/shop");
  }

  @Test
  void theFilesSecretsAreNeitherShownNorExported() {
    Admin admin = new Admin(file);
    assertThat(admin.entries().toString())
        .contains("ann:********@db", "hello")
        .doesNotContain("hunter2");
    assertThat(admin.export()).contains("dsn: ${SHOP_DSN}").doesNotContain("hunter2");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "password: '${A:-hunter2}'",
        "dsn: 'postgres://a:x@/hunter2@b/c'",
        "dsn: 'postgres://b/c?user=a&password=hunter2'",
        "url: 'redis://:hunter2@b'",
        "baseUrl: 'https://b/hooks/hunter2hunter2hunter2hunter2'",
        "baseUrl: 'https://b/?api_key=hunter2'",
        "signingSecret: hunter2",
        "routes: {a: {added: {headers: {X-Key: hunter2}}}}",
        "properties: {sasl.jaas.config: hunter2}",
        "url: 'redis://hunter2@cache:6379'",
        "dsn: 'postgres://db/shop?pass%77ord=hunter2'",
        "dsn: 'postgres://db/shop?password=a&hunter2&sslmode=require'",
      })
  void aSecretIsHiddenAndKeptOnlyForTheSameDestination(String keys) {
    Definition old = define(DefinitionCategory.REACTION, "{id: a, " + keys + "}");
    Map<String, Object> shown = SecretKeys.hide(old.keys());
    assertThat(shown.toString()).doesNotContain("hunter2");
    assertThat(SecretKeys.keep(old.with(shown), old.keys())).isEqualTo(old);

    shown.put("host", "elsewhere");
    assertThatThrownBy(() -> SecretKeys.keep(old.with(shown), old.keys()))
        .hasMessageContaining("host has changed");
  }

  @Test
  void withoutAKeyOnlyAVariablesNameIsStored() {
    DefinitionCipher cipher = new DefinitionCipher(null);
    assertThat(
            cipher
                .seal(
                    define(
                        DefinitionCategory.CONNECTION, "{id: a, password: '${PGREFLEX_SHARED_A}'}"))
                .sealed())
        .isNull();
    assertThatThrownBy(
            () -> cipher.seal(define(DefinitionCategory.CONNECTION, "{id: a, password: hunter2}")))
        .hasMessageContaining("secretKey");
  }

  private StoredDefinition add(String keys) {
    Definition reaction =
        define(DefinitionCategory.REACTION, "{id: a, sources: [shop], " + keys + "}");
    return EffectiveConfig.of(
            file, List.of(new DefinitionCipher(file.input().secretKey()).seal(reaction)))
        .stored()
        .get(0);
  }
}
