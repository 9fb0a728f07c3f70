package io.pgreflex.web.console;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.networknt.schema.JsonSchema;
import com.networknt.schema.JsonSchemaFactory;
import com.networknt.schema.SpecVersion;
import io.pgreflex.api.Change;
import io.pgreflex.api.ChangeHandler;
import io.pgreflex.api.FileOnly;
import io.pgreflex.api.Handler;
import io.pgreflex.api.Outage;
import io.pgreflex.api.ReactionKind;
import io.pgreflex.api.Secret;
import io.pgreflex.cli.Main;
import io.pgreflex.host.admin.Admin;
import io.pgreflex.host.config.ConfigSchema;
import io.pgreflex.host.config.HostConfig;
import io.pgreflex.host.config.Kinds;
import io.pgreflex.host.config.ReactionChoice;
import io.pgreflex.host.definition.Definition;
import io.pgreflex.host.definition.DefinitionCategory;
import io.pgreflex.host.run.Host;
import io.pgreflex.reaction.handler.CustomSettings;
import io.pgreflex.testkit.Eventually;
import io.pgreflex.testkit.Example;
import io.pgreflex.testkit.TestWebhook;
import io.pgreflex.testkit.Unchecked;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.yaml.snakeyaml.Yaml;

/** Runs examples/custom-reaction from a class loader of its own, as dev mode has one. */
class CustomReactionTest {
  private static final Path EXAMPLE = Path.of("examples/custom-reaction");
  private static final String KEY = "secretKey: " + "k".repeat(32) + "\n";
  private static final String SOURCE =
      "sources: [{kind: postgres, id: app, dsn: '${DATABASE_URL}', tables: [incidents]}]\n";

  @TempDir static Path classes;
  @TempDir Path folder;
  private final ClassLoader original = Thread.currentThread().getContextClassLoader();

  /** A kind whose handlers report what is done to them. */
  public static class Probe implements ReactionKind<Probe.Settings> {
    static final List<String> CALLS = new CopyOnWriteArrayList<>();

    public record Login(String user, @Secret String phrase) {}

    public record Settings(
        List<Login> logins, @FileOnly @Nullable String command, @Nullable Double ratio) {}

    @Override
    public String name() {
      return "probe";
    }

    @Override
    public Class<Settings> settings() {
      return Settings.class;
    }

    @Override
    public void check(Settings settings) throws IOException {
      throw new IOException("no route for " + settings);
    }

    @Override
    public Handler open(Settings settings) throws IOException {
      CALLS.add("open");
      if (CALLS.size() == 1) {
        throw new IOException("not yet");
      }
      class Calls implements ChangeHandler, AutoCloseable {
        @Override
        public void handle(Change change) {
          CALLS.add(change.row().getString("title"));
          if (CALLS.size() == 3) {
            throw new Outage("down");
          } else if (change.row().getString("title").equals("bad")) {
            throw new IllegalStateException("refused " + settings.logins());
          }
        }

        @Override
        public void close() {
          CALLS.add("close");
        }
      }
      return new Calls();
    }
  }

  /** Takes the name of a built-in kind. */
  public static final class SecondLog extends Probe {
    @Override
    public String name() {
      return "log";
    }
  }

  @BeforeAll
  static void compile() {
    String source = EXAMPLE.resolve("src/main/java/app/Pager.java").toString();
    String[] call = {"-proc:none", "-d", classes.toString(), source};
    assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, call)).isZero();
  }

  @BeforeEach
  void addTheExample() throws IOException {
    addToClassPath(classes, EXAMPLE.resolve("src/main/resources"));
  }

  @AfterEach
  void restore() {
    Thread.currentThread().setContextClassLoader(original);
  }

  @Test
  void itDeliversAndWaitsThroughAnOutage() {
    try (Example example = new Example("custom-reaction");
        TestWebhook pager = new TestWebhook()) {
      example.environment.putAll(Map.of("PAGER_URL", pager.url(), "PAGER_KEY", "hunter2"));
      pager.behave((request, header) -> pager.received().size() == 1 ? 503 : 204);
      try (Host host = example.start()) {
        example.database.sql("INSERT INTO incidents (title) VALUES ('Disk full')");
        List<TestWebhook.Received> alerts = pager.await(2);
        assertThat(alerts)
            .allSatisfy(
                alert -> {
                  assertThat(alert.body()).isEqualTo("{\"id\":1,\"title\":\"Disk full\"}");
                  assertThat(alert.header("Routing-Key")).isEqualTo("hunter2");
                  assertThat(alert.header("Urgency")).isEqualTo("high");
                  assertThat(alert.header("Idempotency-Key"))
                      .isEqualTo(alerts.get(0).header("Idempotency-Key"));
                });
        assertThat(host.failure()).isNotDone();
      }
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      kind: pager, endpoint: 'http://a', routing: b               | is valid
      kind: pagr                                                  | pager
      kind: pager, endpoint: 'http://a'                           | :2: The key routing is required
      kind: pager, endpoint: a, routing: b                        | :2: endpoint must start with
      kind: pager, endpoint: 'http://a', routing: b, urgency: now | must be one of: low, high
      kind: pager, endpoint: 'http://a', routing: b, timeoutMs: 0 | timeoutMs must be at least 1
      """)
  void validateKnowsItsKeys(String keys, String verdict) throws IOException {
    Path file = write(SOURCE.replace("${DATABASE_URL}", "postgres://localhost/b") + reaction(keys));
    StringWriter text = new StringWriter();
    PrintWriter out = new PrintWriter(text);
    Main.commandLine().setOut(out).setErr(out).execute("validate", "-c", file.toString());
    assertThat(text.toString()).contains(verdict);
  }

  @Test
  void theSchemaGainsItsKeysAndLosesNothing() throws IOException {
    ObjectMapper json = new ObjectMapper();
    var published = (ObjectNode) json.readTree(Path.of("docs/pgreflex.schema.json").toFile());
    ObjectNode whole = ConfigSchema.complete(published.deepCopy());
    JsonSchema schema = JsonSchemaFactory.getInstance(SpecVersion.VersionFlag.V7).getSchema(whole);
    String config = Files.readString(EXAMPLE.resolve("pgreflex.yaml"));
    Function<String, Set<?>> mistakes =
        yaml -> schema.validate((JsonNode) json.valueToTree(new Yaml().load(yaml)));
    assertThat(mistakes.apply(config)).isEmpty();
    assertThat(mistakes.apply(config.replace("routing:", "x-routing:"))).isNotEmpty();
    assertThat(mistakes.apply(config.replace("urgency: high", "urgency: now"))).isNotEmpty();

    var rules = (ArrayNode) whole.at("/properties/reactions/items/allOf");
    JsonNode keys = rules.remove(rules.size() - 1).at("/then/properties");
    assertThat(keys.at("/routing/description").asText()).isEqualTo("The key of the team to page.");
    assertThat(keys).allMatch(key -> key.has("description"));
    assertThat(rules).isEqualTo(published.at("/properties/reactions/items/allOf"));
    assertThat(whole.at("/properties/sources")).isEqualTo(published.at("/properties/sources"));
  }

  @Test
  void theFormOffersItAfterTheBuiltInKinds() {
    List<ReactionChoice> choices = ReactionChoice.all();
    assertThat(choices)
        .extracting(ReactionChoice::title)
        .containsExactly(
            "Log",
            "Webhook",
            "Script",
            "Handler",
            "Procedure",
            "Table",
            "Kafka",
            "Valkey",
            "pager");
    assertThat(choices.get(8).fields())
        .extracting(field -> field.key() + " " + field.secret() + " " + field.options())
        .containsExactly("endpoint false []", "routing true []", "urgency false [low, high]");
  }

  @Test
  void itsSecretIsHiddenEncryptedAndNotRedirected() throws IOException {
    try (Example example = new Example("custom-reaction")) {
      HostConfig file = HostConfig.load(write(KEY + SOURCE), example.environment, name -> name);
      Admin admin = new Admin(file);
      String keys = "kind: pager, endpoint: 'http://localhost/a', routing: ";
      admin.create(List.of(define(keys + "hunter2")));
      assertThat(example.database.rows("SELECT * FROM pgreflex.definitions").toString())
          .contains("localhost/a")
          .doesNotContain("hunter2");
      Admin later = Admin.requireStored(file);
      assertThat(later.entries().toString()).contains("routing=********").doesNotContain("hunter2");
      assertThat(later.export()).contains("routing: ${A_ROUTING}").doesNotContain("hunter2");

      admin.change(define(keys + "'********', retryAttempts: 1"));
      var settings =
          (CustomSettings<?>) Admin.requireStored(file).config().reactions().get(0).settings();
      assertThat(settings.own().toString()).contains("routing=hunter2");
      assertThatThrownBy(() -> admin.change(define(keys.replace("/a", "/b") + "'********'")))
          .hasMessageContaining("endpoint has changed");

      restore();
      assertThat(Admin.requireStored(file).entries().toString())
          .contains("no such kind", "routing=********")
          .doesNotContain("hunter2");
    }
  }

  @Test
  void aSecretInTheFileIsHiddenEvenIfAVariableNamesTheKind() throws IOException {
    Path file =
        write(SOURCE + reaction("kind: '${KIND:-pager}', endpoint: 'http://a', routing: hunter2"));
    var config =
        HostConfig.load(file, Map.of("DATABASE_URL", "postgres://localhost/b"), name -> name);
    assertThat(new Admin(config).export()).contains("A_ROUTING").doesNotContain("hunter2");
  }

  @Test
  void aHandlerIsOpenedAgainAfterAnOutageAndAlwaysClosed() throws IOException {
    provide(Probe.class);
    try (Example example = new Example("custom-reaction")) {
      Path file =
          write(
              KEY
                  + SOURCE
                  + reaction(
                      "kind: probe, retryAttempts: 0, command: ls, logins: [{user: ann, phrase: hunter2}]"));
      HostConfig config = HostConfig.load(file, example.environment, name -> name);
      assertThat(new Admin(config).doctor().toString())
          .contains("no route", "ann")
          .doesNotContain("hunter2");
      assertThat(new Admin(config).export()).contains("ann").doesNotContain("hunter2");
      try (Host host = Host.start(config)) {
        Eventually.holds(() -> assertThat(host.unready()).isEmpty());
        example.database.sql("INSERT INTO incidents (title) VALUES ('a')");
        Eventually.holds(() -> assertThat(Probe.CALLS).hasSize(6));
        example.database.sql("INSERT INTO incidents (title) VALUES ('bad')");
        Eventually.holds(
            () ->
                assertThat(example.database.rows("SELECT * FROM pgreflex.dead_letters").toString())
                    .contains("refused", "phrase=********")
                    .doesNotContain("hunter2"));
      }
      assertThat(Probe.CALLS)
          .containsExactly("open", "open", "a", "close", "open", "a", "bad", "close");

      Admin admin = new Admin(HostConfig.load(write(SOURCE), example.environment, name -> name));
      assertThatThrownBy(() -> admin.create(List.of(define("kind: probe, command: ls"))))
          .hasMessageContaining("command cannot be set through the API");
      assertThatThrownBy(() -> admin.create(List.of(define("kind: probe, ratio: 1"))))
          .hasMessageContaining("ratio as java.lang.Double");
    }
  }

  @Test
  void aKindCannotTakeAnothersName() throws IOException {
    provide(SecondLog.class);
    assertThatThrownBy(Kinds::reactions).hasMessageContaining("has the name of another kind");
  }

  private void provide(Class<?> kind) throws IOException {
    Path services = Files.createDirectories(folder.resolve("META-INF/services"));
    Files.writeString(services.resolve(ReactionKind.class.getName()), kind.getName());
    addToClassPath(folder);
  }

  private void addToClassPath(Path... folders) {
    URL[] urls =
        Stream.of(folders).map(each -> Unchecked.get(each.toUri()::toURL)).toArray(URL[]::new);
    Thread.currentThread().setContextClassLoader(new URLClassLoader(urls, original));
  }

  private Path write(String config) throws IOException {
    return Files.writeString(folder.resolve("pgreflex.yaml"), config);
  }

  private static String reaction(String keys) {
    return "reactions: [{id: a, sources: [app], " + keys + "}]\n";
  }

  private static Definition define(String keys) {
    return Definition.of(
        DefinitionCategory.REACTION, new Yaml().load("{id: a, sources: [app], " + keys + "}"));
  }
}
