package io.pgreflex.web;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import io.pgreflex.testkit.Eventually;
import io.pgreflex.testkit.HostProcess;
import io.pgreflex.testkit.Ports;
import io.pgreflex.testkit.TestHost;
import io.pgreflex.testkit.TestWebhook;
import io.pgreflex.testkit.Unchecked;
import jakarta.ws.rs.HttpMethod;
import java.io.IOException;
import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The packaged host, with a token of its own making. */
class ApiIT {
  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private static final int PORT = Ports.free();

  private static TestHost rig;
  private static HostProcess host;
  private static Path tokenFile;
  private static String token;

  @BeforeAll
  static void start() throws IOException {
    rig = TestHost.withItems();
    String config =
        TestHost.SHOP
            + """
            secretKey: 0123456789abcdef0123456789abcdef
            queries: [{id: big, sources: [{sourceId: shop}], query: 'MATCH (i:items) WHERE i.n > 100 RETURN i.id AS id, i.n AS n'}]
            reactions:
            """
            + TestHost.recorder("sync", "sources: [shop], retryAttempts: 0");
    host =
        HostProcess.run(
            config,
            Map.of(
                "SOURCE",
                rig.source.dsn(),
                "TARGET",
                rig.target.dsn(),
                "PORT",
                "" + PORT,
                "PGDATABASE",
                rig.source.name(),
                "QUARKUS_HTTP_PROXY_PROXY_ADDRESS_FORWARDING",
                "true",
                "QUARKUS_HTTP_PROXY_ENABLE_FORWARDED_PREFIX",
                "true"));
    host.awaitReady().awaitOutput("its token is in");
    tokenFile = Path.of(find("its token is in (\\S+)", host.output()));
    token = Files.readString(tokenFile).strip();
  }

  @AfterAll
  static void stop() {
    try (TestHost unused = rig) {
      assertThat(host.terminate().output()).doesNotContain(token, "\tat ");
      assertThat(tokenFile).doesNotExist();
    }
  }

  @Test
  void aRandomTokenIsForTheLocalUserAlone() throws IOException {
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(tokenFile)))
        .isEqualTo("rw-------");
    assertThat(token).hasSizeGreaterThanOrEqualTo(32);
  }

  @Test
  void noRouteAnswersWithoutTheToken() {
    Set<String> routes = routes();
    assertThat(routes).contains("DELETE /api/v1/sources/x", "GET /api/v1/queries/x/changes");
    routes.addAll(
        List.of(
            "GET /api/v1/openapi",
            "GET /q/openapi",
            "GET /q/dev-ui",
            "GET /q/health-ui",
            "GET //api//v1/status",
            "GET /api;a/v1;b/status",
            "GET /%61pi/v1/status",
            "GET /q/health/../../api/v1/status",
            "GET /console/assets/../../api/v1/status",
            "HEAD /api/v1/status",
            "OPTIONS /api/v1/status"));
    // What it takes to sign in. None of these shows anything of the host.
    routes.removeIf(
        route ->
            route.matches(
                "GET /console/(sign-in|assets/x)|(GET|POST) /console/enter|GET /q/metrics"));
    for (String route : routes) {
      for (String wrong : List.of("", "Bearer " + token.substring(1), "Basic " + token)) {
        var answer =
            send(
                route,
                "",
                "Authorization",
                wrong,
                "Cookie",
                "pgreflex-" + PORT + "=9999999999.a.b");
        String outcome = answer.statusCode() + answer.headers().firstValue("Location").orElse("");
        assertThat(outcome).as(route).isIn("401", "303/console/sign-in");
      }
    }
    host.awaitReady();
    for (String open :
        List.of("health", "health/live", "health/ready", "health/group/connected", "metrics")) {
      assertThat(send("GET /q/" + open, "", "Accept", "*/*").statusCode()).as(open).isEqualTo(200);
    }
  }

  @Test
  void aCookieChangesNothingWithoutTheCsrfHeader() {
    String[] form = {"Content-Type", "application/x-www-form-urlencoded"};
    assertThat(send("POST /console/enter", "token=wrong", form).headers().firstValue("Set-Cookie"))
        .isEmpty();
    String given =
        send("POST /console/enter", "token=" + token, form)
            .headers()
            .firstValue("Set-Cookie")
            .orElseThrow();
    assertThat(given)
        .containsIgnoringCase("HttpOnly")
        .containsIgnoringCase("SameSite=Lax")
        .doesNotContain(token);
    String cookie = find("([^;]+)", given);
    String csrf = new SessionCookies(token).csrf(find("=(.*)", cookie));

    assertThat(send("GET /api/v1/status", "", "Cookie", cookie).statusCode()).isEqualTo(200);
    String resume = "POST /api/v1/reactions/sync/resume";
    assertThat(send(resume, "", "Cookie", cookie).statusCode()).isEqualTo(403);
    assertThat(send(resume, "", "Cookie", cookie, TokenGuard.CSRF_HEADER, token).statusCode())
        .isEqualTo(403);
    assertThat(send(resume, "", "Cookie", cookie, TokenGuard.CSRF_HEADER, csrf).statusCode())
        .isEqualTo(200);
  }

  @Test
  void redirectsLinksAndTheCookieFollowAForwardedPrefix() {
    String prefix = "X-Forwarded-Prefix";
    assertThat(send("GET /", "", prefix, "/tools/pg/").headers().firstValue("Location"))
        .hasValue("/tools/pg/console");
    assertThat(send("GET /console", "", prefix, "/tools/pg").headers().firstValue("Location"))
        .hasValue("/tools/pg/console/sign-in");
    var entered = send("GET /console/enter?token=" + token, "", prefix, "/tools/pg").headers();
    assertThat(entered.firstValue("Location")).hasValue("/tools/pg/console");
    String cookie = entered.firstValue("Set-Cookie").orElseThrow();
    assertThat(cookie).contains("Path=/tools/pg;");
    String[] headers = {prefix, "/tools/pg", "Cookie", find("([^;]+)", cookie)};
    assertThat(send("GET /console/reactions/sync", "", headers).body())
        .contains("hx-post=\"/tools/pg/console/reactions/sync/pause")
        .doesNotContain("href=\"/console", "src=\"/console", "post=\"/console");
    assertThat(send("GET /api/v1/nothing", "", headers).body())
        .contains("GET /tools/pg/api/v1/openapi");
  }

  @ParameterizedTest
  @ValueSource(strings = {"//example.invalid", "/\\example.invalid", "/a\"><b>", "/a;b", "/.."})
  void aForwardedPrefixThatIsNoPlainPathIsIgnored(String prefix) {
    var answer = send("GET /console", "", "X-Forwarded-Prefix", prefix);
    assertThat(answer.headers().firstValue("Location")).hasValue("/console/sign-in");
  }

  @Test
  void aPathThatOnlyResemblesOursIsLeftAlone() {
    for (String path : List.of("/consoles", "/api/v10", "/api", "/webjars/htmx.org")) {
      assertThat(send("GET " + path, "", "Accept", "*/*").statusCode()).as(path).isEqualTo(404);
    }
  }

  @Test
  void everyAssetOfAPageIsServedWithoutTheToken() {
    String page = send("GET /console/sign-in", "", "Accept", "*/*").body();
    assertThat(Pattern.compile("/console/assets/[\\w.]+").matcher(page).results())
        .isNotEmpty()
        .allMatch(asset -> send("GET " + asset.group(), "", "Accept", "*/*").statusCode() == 200);
  }

  @Test
  void aBodyOfAnotherTypeIsRefused() {
    String[] headers = {"Authorization", "Bearer " + token, "Content-Type", "text/plain"};
    var answer = send("POST /api/v1/sources", "{}", headers);
    assertThat(answer.statusCode()).isEqualTo(415);
    assertThat(answer.body()).contains("Content-Type: application/json");
  }

  @Test
  void aTriggerIsCreatedChangedAndDeletedWithItsSlot() {
    rig.source.sql("CREATE TABLE notes (id int PRIMARY KEY)");
    try (TestWebhook hook = new TestWebhook()) {
      String reaction =
          "{'id':'tell','kind':'http','sources':['notes'],'baseUrl':'%s','token':'%s'}";
      JsonNode made =
          call(
              201,
              "POST /definitions",
              "{'sources':[{'id':'notes','kind':'postgres','connection':'shop','tables':['notes']}],'reactions':[%s]}"
                  .formatted(reaction.formatted(hook.url(), "hunter2")));
      assertThat(made.toString()).doesNotContain("hunter2");
      call(
          200,
          "PUT /reactions/tell",
          made.at("/1/settings").toString().replace("{", "{'retryAttempts':1,"));
      host.awaitReady();
      rig.source.sql("INSERT INTO notes VALUES (7)");
      assertThat(hook.await(1).get(0).header("Authorization")).isEqualTo("Bearer hunter2");
    }
    assertThat(call(200, "GET /sources/notes/slots", "").findValuesAsText("source"))
        .contains("notes");
    assertThat(call(409, "DELETE /sources/notes?confirm=true&slot=drop", "").toString())
        .contains("tell");
    call(428, "DELETE /reactions/tell", "");
    call(200, "DELETE /reactions/tell?confirm=true", "");
    call(200, "DELETE /sources/notes?confirm=true&slot=keep", "");
    Eventually.holds(
        () ->
            assertThat(call(200, "GET /status", "").findValuesAsText("state"))
                .contains("orphaned"));
    assertThat(send("GET /q/metrics", "", "Accept", "*/*").body())
        .containsPattern("pgreflex_state\\{.*notes.*orphaned")
        .containsPattern("pgreflex_wal_retained_bytes\\{.*notes");
    assertThat(send("GET /console", "", "Authorization", "Bearer " + token).body())
        .contains("Source notes is orphaned");
    assertThat(call(200, "GET /orphans", "").findValuesAsText("id")).containsExactly("notes");
    assertThat(call(428, "DELETE /orphans/notes", "").toString()).contains("the slot pgreflex_");
    call(400, "DELETE /orphans/shop?confirm=true", "");
    assertThat(call(200, "DELETE /orphans/notes?confirm=true", "").toString())
        .contains("Removed the slot");
    call(
        201,
        "POST /sources",
        "{'id':'notes','kind':'postgres','connection':'shop','tables':['notes']}");
    host.awaitReady();
    call(428, "DELETE /sources/notes?confirm=true", "");
    call(200, "DELETE /sources/notes?confirm=true&slot=drop", "");
    assertThat(
            rig.source.rows(
                "SELECT slot_name FROM pg_replication_slots WHERE database = current_database()"))
        .hasSize(1);
    assertThat(call(200, "GET /sources", "").findValuesAsText("id")).containsOnly("shop");
  }

  @Test
  void aConnectionIsTestedAndSurveyedBeforeItIsStored() {
    String typed = "{'dsn':'%s'}".formatted(rig.source.dsn());
    assertThat(call(200, "POST /survey", typed).findValuesAsText("name")).contains("public.items");
    assertThat(
            call(200, "POST /survey/columns?table=public.items", "{'connection':'shop'}")
                .findValuesAsText("name"))
        .containsExactly("id", "n", "note");
  }

  @Test
  void theApiInheritsNoneOfLibpqsVariables() {
    String server =
        "{'host':'%s','port':%d,'user':'postgres'}"
            .formatted(rig.source.server().host(), rig.source.server().port());
    assertThat(call(200, "POST /survey", server).get("server").asText()).contains("/postgres,");
  }

  @Test
  void aQueryGivesItsChangesLiveAndItsResultInPages() throws Exception {
    var request =
        request("GET /api/v1/queries/big/changes", "", "Authorization", "Bearer " + token);
    try (Stream<String> lines = HTTP.send(request, HttpResponse.BodyHandlers.ofLines()).body()) {
      rig.source.sql("INSERT INTO items VALUES (101, 101), (102, 102), (103, 103)");
      String change =
          CompletableFuture.supplyAsync(
                  () -> lines.filter(line -> line.contains("103}")).findFirst())
              .get(2, TimeUnit.MINUTES)
              .orElseThrow();
      assertThat(change).contains("\"operation\":\"insert\"", "\"after\":{\"id\":103,\"n\":103}");
    }
    JsonNode first = call(200, "GET /queries/big/result?limit=2", "");
    JsonNode rest = call(200, "GET /queries/big/result?after=" + first.get("next").asText(), "");
    assertThat(Stream.of(first, rest).flatMap(page -> page.findValuesAsText("n").stream()))
        .containsExactlyInAnyOrder("101", "102", "103");
    assertThat(rest.get("next").isNull()).isTrue();
  }

  @Test
  void deadLettersAreListedInPagesReplayedAndDiscarded() {
    rig.target.sql("INSERT INTO refused VALUES (13)");
    rig.source.sql("INSERT INTO items VALUES (1, 13), (2, 13)");
    Eventually.holds(
        () -> assertThat(call(200, "GET /dead-letters", "").get("total").asInt()).isEqualTo(2));
    long first = call(200, "GET /dead-letters?limit=1", "").get("next").asLong();
    long second = call(200, "GET /dead-letters?after=" + first, "").at("/letters/0/id").asLong();
    assertThat(call(200, "GET /dead-letters/" + second, "").at("/event/after/id").asInt())
        .isEqualTo(2);

    call(428, "POST /dead-letters/discard?id=" + first, "");
    call(200, "POST /dead-letters/discard?confirm=true&id=" + first, "");
    rig.target.sql("DELETE FROM refused");
    call(200, "POST /dead-letters/replay?reaction=sync", "");
    rig.target.awaitRows("SELECT id FROM calls WHERE n = 13", "2");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      404 | GET /nothing                   | ""                          | no such path
      404 | GET /queries/none/changes      | ""                          | no query none
      404 | GET /dead-letters/999999       | ""                          | no dead letter
      405 | DELETE /status                 | ""                          | method
      400 | GET /dead-letters?limit=many   | ""                          | whole number
      400 | GET /dead-letters?limit=5000   | ""                          | from 1 to 1000
      400 | POST /sources                  | {'password': hunter2}       | line 1
      400 | POST /sources                  | null                        | not the JSON
      400 | POST /definitions              | {'sources': [null]}         | id
      400 | POST /reactions                | {'id':'a','kind':'lgo'}     | log
      400 | POST /reactions                | {'id':'a','kind':'handler','handler':'x','sources':['shop']} | No handler
      400 | POST /sources/shop/slots?name=A | ""                         | lower-case
      409 | POST /reactions                | {'id':'shop','kind':'log'}  | taken
      409 | PUT /reactions/sync            | {'kind':'log'}              | config file
      409 | DELETE /reactions/sync         | ""                          | config file
      428 | POST /sources/shop/resync      | ""                          | confirm=true
      """)
  void anErrorIsJsonThatNamesItsCause(int status, String route, String body, String cause) {
    JsonNode error = call(status, route, body);
    assertThat(error.get("problem").asText() + error.get("remedy").asText())
        .contains(cause)
        .doesNotContain("hunter2");
  }

  @Test
  void theConsoleRefusesWithANoticeInWhichMarkupIsText() {
    String id = URLEncoder.encode("<i>`<u>this`<s>", UTF_8);
    var answer =
        send("POST /console/reactions/" + id + "/pause", "", "Authorization", "Bearer " + token);
    assertThat(answer.statusCode()).isEqualTo(409);
    assertThat(answer.body())
        .contains("called &lt;i&gt;<code>&lt;u&gt;this</code>&lt;s&gt;. It may");
  }

  @Test
  void aLargeOrDeepBodyIsRefused() {
    call(413, "POST /sources", " ".repeat(300_000));
    call(400, "POST /sources", "{'a':".repeat(1000) + "1" + "}".repeat(1000));
  }

  @Test
  void openApiDescribesEveryCallAndKeepsItsSchemaNames() {
    JsonNode document = call(200, "GET /openapi?format=json", "");
    assertThat(document.at("/components/schemas").fieldNames())
        .toIterable()
        .containsExactlyInAnyOrder(
"""
Attribute Backlog ChangeView Diagnosis Discarded EntryVerdict FailureCode Health Instant LetterPage Level
MissedMark Offered Opened Orphan Outcome PublicationRow ReadFigures Reading Report Result ResultRow
SlotRow Summary Survey TableProgress TableVerdict Traffic Trouble Verified View Wal"""
                .split("\\s+", -1));
    assertThat(document.at("/paths/~1api~1v1~1sources/post/requestBody").findValuesAsText("type"))
        .containsExactly("object");
    assertThat(document.findValuesAsText("$ref"))
        .allMatch(ref -> document.at(ref.substring(1)).has("type"));
    Set<String> described = new TreeSet<>();
    document
        .get("paths")
        .properties()
        .forEach(
            path ->
                path.getValue()
                    .fieldNames()
                    .forEachRemaining(
                        verb ->
                            described.add(
                                verb.toUpperCase(Locale.ROOT) + " " + filled(path.getKey()))));
    assertThat(described)
        .containsExactlyElementsOf(
            routes().stream().filter(route -> route.contains(" /api/")).toList());
  }

  /** Those of every resource in the jar, so that a new one is walked too. */
  private static Set<String> routes() {
    Set<String> routes = new TreeSet<>();
    for (JavaClass resource : new ClassFileImporter().importPackages("io.pgreflex.web")) {
      var base = resource.tryGetAnnotationOfType(MountedAt.class);
      for (Method method : base.isEmpty() ? new Method[0] : resource.reflect().getMethods()) {
        var own = method.getAnnotation(jakarta.ws.rs.Path.class);
        String path =
            ("/" + base.get().value() + (own == null ? "" : "/" + own.value()))
                .replaceAll("/+", "/");
        for (Annotation annotation : method.getAnnotations()) {
          HttpMethod verb = annotation.annotationType().getAnnotation(HttpMethod.class);
          if (verb != null) {
            routes.add(verb.value() + " " + filled(path));
          }
        }
      }
    }
    return routes;
  }

  private static String filled(String template) {
    return template.replaceAll("\\{[^}]*}", "x");
  }

  /** In the body, a single quote stands for a double one. */
  private static JsonNode call(int status, String route, String body) {
    var answer =
        send(
            route.replace(" ", " /api/v1"),
            body.replace('\'', '"'),
            "Authorization",
            "Bearer " + token,
            "Content-Type",
            "application/json");
    assertThat(answer.statusCode()).as("%s: %s", route, answer.body()).isEqualTo(status);
    return Unchecked.get(() -> new ObjectMapper().readTree(answer.body()));
  }

  private static HttpResponse<String> send(String route, String body, String... headers) {
    return Unchecked.get(
        () -> HTTP.send(request(route, body, headers), HttpResponse.BodyHandlers.ofString()));
  }

  private static HttpRequest request(String route, String body, String... headers) {
    String[] parts = route.split(" ", 2);
    return HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + PORT + parts[1]))
        .method(parts[0], HttpRequest.BodyPublishers.ofString(body))
        .headers(headers)
        .timeout(Duration.ofMinutes(2))
        .build();
  }

  private static String find(String regex, String text) {
    Matcher match = Pattern.compile(regex).matcher(text);
    assertThat(match.find()).as(text).isTrue();
    return match.group(1);
  }
}
