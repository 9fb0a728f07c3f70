package io.pgreflex.web.console;

import static java.net.http.HttpResponse.BodyHandlers.discarding;
import static org.assertj.core.api.Assertions.assertThat;

import io.pgreflex.testkit.Eventually;
import io.pgreflex.testkit.HostProcess;
import io.pgreflex.testkit.Ports;
import io.pgreflex.testkit.TestDatabase;
import io.pgreflex.testkit.TestPostgres;
import io.pgreflex.testkit.TestWebhook;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;

/** An operator's work, in a real browser against the packaged host, under a proxy's prefix. */
class ConsoleIT {
  private static final String TOKEN = "the-token-of-this-test";
  private static final String PREFIX = "/tools/pg";
  private static final String COLUMN = "<img class=injected src=x>";
  private static final String VALUE = "</td><b class=injected>{bold}</b>";

  private static String origin;
  private static TestDatabase database;
  private static HostProcess host;
  private static Browser browser;

  @BeforeAll
  static void signIn() {
    int port = Ports.free();
    origin = "http://127.0.0.1:" + port;
    browser = new Browser(origin + PREFIX);
    database = TestPostgres.shared().newDatabase();
    database.sql(
        "CREATE TABLE orders (id int PRIMARY KEY, note text, total int)",
        "CREATE TABLE invoices (id int, note text CONSTRAINT \"<b class=injected>\" CHECK (note NOT LIKE '<%'))",
        "CREATE TABLE visits (id int PRIMARY KEY, page text)",
        "CREATE TABLE guests (id int PRIMARY KEY, \"" + COLUMN + "\" text, secret text)");
    String config =
        """
        adminToken: %s
        secretKey: a-key-of-at-least-thirty-two-characters
        sources:
          - { kind: postgres, id: shop, dsn: "${DSN}", tables: [orders] }
          - { kind: postgres, id: site, dsn: "${DSN}", tables: [visits] }
        queries:
          - id: pages
            sources: [{ sourceId: site }]
            query: MATCH (v:visits) RETURN v.id, v.page
        workflows:
          - id: ping
            trigger: { uri: "postgres://?dsn=${DSN}&channel=ping" }
            steps: [{ log: { message: ping } }]
        reactions:
          - { kind: log, id: audit, queries: [pages] }
          - kind: storedproc-postgres
            id: invoicing
            sources: [shop]
            dsn: ${DSN}
            retryAttempts: 0
            defaultTemplate:
              added: { template: "INSERT INTO invoices VALUES ({{param after.id}}, {{param after.note}})" }
        """
            .formatted(TOKEN);
    var variables =
        Map.of(
            "DSN",
            database.dsn(),
            "PORT",
            "" + port,
            "QUARKUS_PGREFLEX_CONSOLE_PROXY_PREFIX",
            PREFIX);
    host = HostProcess.run(config, variables).awaitReady();
    browser.open("/");
    browser.type("[name=token]", "wrong" + Keys.ENTER);
    browser.awaitText("main", "not this host's token");
    browser.type("[name=token]", TOKEN + Keys.ENTER);
    browser.awaitText(".graph", "shop", "pages", "invoicing");
  }

  @AfterEach
  void markupStayedTextAndNoScriptFailed() {
    assertThat(browser.count(".injected")).isZero();
    assertThat(browser.complaints()).isEmpty();
    assertThat(browser.source()).doesNotContainPattern("(href|src|action|hx-\\w+)=\"/console");
  }

  @AfterAll
  static void stop() throws Exception {
    for (AutoCloseable each : new AutoCloseable[] {browser, host, database}) {
      if (each != null) {
        each.close();
      }
    }
  }

  @Test
  @Tag("long")
  void aTriggerMadeInTheFormDeliversTheChosenColumnsAndRows() {
    TestPostgres.assumeAtLeast(15);
    try (var webhook = new TestWebhook()) {
      browser.open("/console/new");
      browser.awaitText("#rest", "Connected to");
      browser.click("[name=connection][value='']");
      browser.awaitText("#rest", "Test the connection");
      URI dsn = URI.create(database.dsn());
      String[] login = (dsn.getUserInfo() + ":not-asked-for").split(":", -1);
      browser.type("[name=host]", dsn.getHost());
      browser.type("[name=port]", "" + dsn.getPort());
      browser.type("[name=user]", login[0]);
      browser.type("[name=password]", login[1]);
      browser.type("[name=database]", "absent");
      browser.press("Test connection");
      browser.awaitText("#rest .notice", "absent");
      browser.type("[name=database]", database.name());
      browser.press("Test connection");

      browser.click("[name=tables][value='public.guests']");
      browser.click("[name='columns:public.guests'][value='" + COLUMN + "']");
      browser.type("[name='where:public.guests']", "secret = 'x'");
      browser.click("[name=kind][value=http]");
      browser.type("[name='reaction.baseUrl']", webhook.url());
      browser.type("[name=id]", "welcome");
      browser.press("Create trigger");
      browser.awaitText("#review", "outside the replica identity");
      browser.type("[name='where:public.guests']", "id > 10");
      browser.click("#show-review");
      browser.awaitText("#script", "export async function main", "GuestsRow", COLUMN);
      browser.press("Create trigger");

      browser.awaitText(".heading", "welcome", "running");
      database.sql("INSERT INTO guests VALUES (1, 'left out', ''), (11, '" + VALUE + "', 'hush')");
      browser.click(".event summary");
      browser.awaitText(".event[open] table", COLUMN, VALUE);
      assertThat(webhook.await(1))
          .singleElement()
          .extracting(TestWebhook.Received::body)
          .asString()
          .contains("{bold}")
          .doesNotContain("hush");
      assertThat(browser.count(".injected")).isZero();

      for (String page : List.of("reactions/welcome", "sources/welcome-source")) {
        browser.open("/console/" + page);
        assertThat(browser.source()).doesNotContain("password: " + login[1]);
        browser.press("Delete");
        browser.click("#agree");
        browser.awaitText(".graph", "shop");
      }
      assertThat(browser.text(".graph")).doesNotContain("welcome");
      database.awaitRows(
          "SELECT slot_name FROM pg_replication_slots WHERE slot_name LIKE '%welcome%'");
    }
  }

  @Test
  void theTokenIsNeededWhetherOrNotTheProxyStripsItsPrefix() throws Exception {
    HttpClient http = HttpClient.newHttpClient();
    for (String path :
        List.of(
            "/api/v1/status",
            PREFIX + "/api/v1/status",
            "/tools//%70g/api;a/v1/status",
            PREFIX + "/console/assets/../../api/v1/status")) {
      var request = HttpRequest.newBuilder(URI.create(origin + path));
      assertThat(http.send(request.build(), discarding()).statusCode()).as(path).isEqualTo(401);
      request.header("Authorization", "Bearer " + TOKEN);
      assertThat(http.send(request.build(), discarding()).statusCode()).as(path).isEqualTo(200);
    }
  }

  @Test
  void aTriggerWhoseTargetIsWrongIsNotCreated() {
    browser.open("/console/new");
    browser.click("[name=tables][value='public.orders']");
    browser.click("[name=kind][value=postgres-table]");
    browser.type("[name=id]", "copy");
    browser.press("Create trigger");
    browser.awaitText("#review", "the very tables");
    assertThat(database.rows("SELECT id FROM pgreflex.definitions WHERE id LIKE 'copy%'"))
        .isEmpty();
  }

  @Test
  void deadLettersShowOnTheOverviewAndAreDiscardedOnlyWithConsentOrReplayed() {
    browser.open("/console");
    database.sql("INSERT INTO orders VALUES (1, '" + VALUE + "', 5), (2, '<no>', 5)");
    browser.awaitText(".alert", "Reaction invoicing has 2 dead letters", "<b class=injected>");
    browser.press("Inspect");

    browser.click("tbody tr:last-child .danger");
    browser.click("#confirm [value=no]");
    browser.click("tbody tr:last-child a");
    browser.awaitText(".diff", "<no>");
    browser.press("Discard");
    browser.click("#agree");
    browser.awaitText("main", "This dead letter is gone");

    browser.press("Back to the dead letters");
    browser.click("tbody a");
    browser.awaitText(".diff", VALUE);
    assertThat(browser.count(".injected")).isZero();
    database.sql("ALTER TABLE invoices DROP CONSTRAINT \"<b class=injected>\"");
    browser.press("Replay");
    browser.awaitText("#notices", "Replayed: 1");
    database.awaitRows("SELECT note FROM invoices", VALUE);
  }

  @Test
  void aResultIsLiveAndARefreshKeepsWhatIsOpenAndFocused() {
    browser.open("/console/queries/pages");
    database.sql("INSERT INTO visits VALUES (1, '" + VALUE + "')");
    browser.awaitText("#result", "1 row", VALUE);
    browser.click("[data-key=settings] summary");
    browser.click(".event summary");

    database.sql("INSERT INTO visits SELECT n, 'home' FROM generate_series(2, 25) n");
    browser.awaitText("#result", "20 of 25 rows");
    assertThat(browser.text(".event[open]")).contains(VALUE);
    assertThat(browser.count(".event[open] summary:focus")).isOne();
    assertThat(browser.text("[data-key=settings] pre")).contains("MATCH (v:visits)");
    browser.press("Next page");
    browser.awaitText("#result", "5 of 25 rows");
  }

  @Test
  void aPausedReactionIsOnTheOverviewUntilItIsResumedThere() {
    browser.open("/console/reactions/audit");
    browser.press("Pause");
    browser.awaitText(".alert", "Reaction audit is paused");
    browser.open("/console");
    browser.press("Resume");
    browser.awaitText(".node[href$=audit]", "running");
  }

  @Test
  void aPublicationIsMadeOnItsPageAndDroppedUnderAdvanced() {
    browser.open("/console/replication?source=shop");
    browser.type("#publications [name=name]", "spare" + Keys.ENTER);
    browser.awaitText("#publications tbody", "spare");
    browser.open("/console/new");
    browser.click("#advanced summary");
    browser.click("#replication [hx-post$='publication=spare']");
    browser.click("#agree");
    Eventually.holds(
        () ->
            assertThat(browser.text("#replication"))
                .contains("pgreflex_shop")
                .doesNotContain("spare\n"));
    assertThat(database.rows("SELECT pubname FROM pg_publication")).doesNotContain("spare");
  }

  @Test
  void theOtherPagesRenderAndAWrongAddressIsExplained() {
    browser.open("/console/doctor");
    browser.awaitText(".findings", "source shop", "reaction invoicing");
    browser.open("/console/sources/shop?span=day");
    browser.awaitText("main", "Retained WAL", "Until the WAL limit", "The last day");
    browser.open("/console");
    browser.click(".node[title^='ping/']");
    browser.awaitText("h1", "ping/");
    browser.open("/console/export");
    browser.awaitText("main", "Download");
    browser.open("/console/reactions/%3Cb%20class=injected%3E");
    browser.awaitText("main", "There is nothing here called <b class=injected>.");
  }
}
