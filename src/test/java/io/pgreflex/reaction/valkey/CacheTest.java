package io.pgreflex.reaction.valkey;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.pgreflex.host.admin.Admin;
import io.pgreflex.testkit.Eventually;
import io.pgreflex.testkit.Samples;
import io.pgreflex.testkit.TestCertificate;
import io.pgreflex.testkit.TestHost;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class CacheTest {
  private final TestValkey valkey = new TestValkey();
  private final TestHost rig = TestHost.withItems();

  @AfterEach
  void close() {
    rig.close();
    valkey.close();
  }

  @Test
  void keysFollowATableThroughEveryKindOfChangeAndAnOutageAndNoOtherKeyIsTouched() {
    valkey.run("MSET", "i*:stale", "x", "item:1", "theirs");
    rig.source.sql("INSERT INTO items VALUES (1, 10), (2, 20)");
    rig.start(config("prefix: 'i*:', key: '{{after.id}}', value: '{{after.n}}', ttlSeconds: 1000"));
    valkey.awaitEntries("item:1=theirs", "i*:1=10", "i*:2=20");
    assertThat(Integer.parseInt(valkey.run("TTL", "i*:1").get(0))).isPositive();

    rig.source.sql("UPDATE items SET id = 3 WHERE id = 1; DELETE FROM items WHERE id = 2");
    valkey.awaitEntries("item:1=theirs", "i*:3=10");
    rig.source.sql(
        "INSERT INTO items SELECT i, i FROM generate_series(10, 3000) i; TRUNCATE items; INSERT INTO items VALUES (4, 40)");
    valkey.awaitEntries("item:1=theirs", "i*:4=40");

    valkey.close();
    rig.source.sql("UPDATE items SET n = 41");
    valkey.start();
    valkey.awaitEntries("i*:4=41");
  }

  @Test
  void aRowKeepsTheKeyThatItTakesFromAnotherInOneTransaction() {
    rig.source.sql(
        "ALTER TABLE items REPLICA IDENTITY FULL",
        "INSERT INTO items VALUES (1, 10), (2, 20), (3, 30)");
    rig.start(config("prefix: 'n:', key: '{{after.n}}', value: '{{after.id}}'"));
    valkey.awaitEntries("n:10=1", "n:20=2", "n:30=3");

    rig.source.sql(
        """
    UPDATE items SET n = 30 - n WHERE id < 3;
    INSERT INTO items VALUES (4, 30), (5, 50), (6, 60);
    DELETE FROM items WHERE id IN (3, 5);
    UPDATE items SET n = 61 WHERE id = 6""");

    valkey.awaitEntries("n:20=1", "n:10=2", "n:30=4", "n:61=6");
  }

  @Test
  void aRowsChangesAreMergedButEveryKeyThatItPassesThroughIsDeleted() {
    rig.source.sql("ALTER TABLE items REPLICA IDENTITY FULL", "INSERT INTO items VALUES (1, 10)");
    rig.start(config("prefix: 'n:', key: '{{after.n}}', value: '{{after.note}}'"));
    valkey.awaitEntries("n:10=");
    valkey.run("SET", "n:11", "the application's");
    valkey.run("CONFIG", "RESETSTAT");

    rig.source.sql(
        "UPDATE items SET n = 11; UPDATE items SET n = 12;"
            + " UPDATE items SET note = concat(note, 'x');".repeat(9));

    valkey.awaitEntries("n:12=xxxxxxxxx");
    assertThat(String.join("\n", valkey.run("INFO", "commandstats")))
        .contains("cmdstat_set:calls=3,");
  }

  @Test
  void aCacheWhoseTemplatesChangeIsFilledAgain() {
    rig.source.sql("INSERT INTO items VALUES (1, 10)");
    rig.start(config("prefix: 'i:', key: '{{after.id}}', value: '{{after.n}}'"));
    valkey.awaitEntries("i:1=10");
    rig.start(config("prefix: 'i:', key: 'k{{after.id}}', value: 'n={{after.n}}'"));
    valkey.awaitEntries("i:k1=n=10");
  }

  @Test
  void aRowThatWasNotSentInFullIsDeletedRatherThanCachedInPart() {
    rig.source.sql("ALTER TABLE items ALTER note SET STORAGE EXTERNAL");
    rig.start(config("prefix: 'i:', key: '{{after.id}}', value: '{{after}}'"));
    rig.source.sql("INSERT INTO items VALUES (1, 1, repeat('x', 9000))");
    // Merged with the insert, the update would be complete.
    valkey.awaitEntries("i:1={\"id\":1,\"n\":1,\"note\":\"" + "x".repeat(9000) + "\"}");
    rig.source.sql("UPDATE items SET n = 2", "INSERT INTO items VALUES (2, 2)");
    valkey.awaitEntries("i:2={\"id\":2,\"n\":2,\"note\":null}");
  }

  @Test
  void aLookupFromWhichRowSecurityHidesRowsIsDown() {
    String role = "role_" + rig.source.name();
    rig.source.sql(
        "CREATE ROLE %1$s LOGIN PASSWORD 'p'; GRANT SELECT ON items TO %1$s".formatted(role),
        "ALTER TABLE items ENABLE ROW LEVEL SECURITY");
    String dsn = rig.source.dsn().replace("postgres@", role + ":p@");
    rig.launch(
        config(
            "prefix: 'i:', key: '{{after.id}}', query: 'SELECT n FROM items', dsn: '" + dsn + "'"));
    rig.awaitUnready("is down", "row-level security");
  }

  @Test
  void aLookupThatFailsLeavesNoStaleEntryAndHoldsUpNoOther() {
    rig.source.sql("INSERT INTO items VALUES (1, 10), (2, 0), (3, 5), (4, 5)");
    rig.start(
        """
        sources: [{kind: postgres-notify, id: shop, dsn: '${SOURCE}', channels: [c]}]
        reactions:
        - {kind: valkey, id: it, sources: [shop], url: '%s', retryAttempts: 0, dsn: '${SOURCE}', prefix: 'n:',
           key: '{{after}}', query: 'SELECT 100 / n FROM items WHERE n = {{param after}}'}
        """
            .formatted(valkey.url()));
    rig.source.sql("NOTIFY c, '10'");
    valkey.awaitEntries("n:10=10");
    valkey.run("MSET", "n:0", "fails", "n:5", "two rows", "n:7", "no row", "n:10", "old");
    rig.source.sql("SELECT pg_notify('c', n) FROM unnest('{7,0,5,10}'::text[]) n");
    valkey.awaitEntries("n:10=10");
    assertThat(new Admin(rig.config()).letters(List.of(), null, null).list(10)).hasSize(2);
  }

  @Test
  void aKeyThatADeletedRowCannotGiveIsRefusedAtTheStart() {
    rig.launch(config("prefix: 'i:', key: '{{after.n}}'"));
    Eventually.holds(
        () ->
            assertThat(rig.host().failure().getNow(null))
                .hasMessageContaining("does not send of an old row"));
  }

  @Test
  void aWrongPasswordIsReportedAndNotShown() {
    ValkeyServer server =
        new ValkeyServer(valkey.url().replace("s3cret", "gu3ss"), null, Duration.ofSeconds(30));
    assertThat(server.diagnose())
        .singleElement()
        .asString()
        .contains("WRONGPASS", "Put the password in url")
        .doesNotContain("gu3ss");
    assertThatThrownBy(() -> new ValkeyServer("redis://:gu3ss %@h", null, Duration.ZERO))
        .hasMessageContaining("Percent-encode")
        .hasMessageNotContaining("gu3ss");
  }

  @Test
  void tlsNeedsATrustedCertificateForTheSameName() throws Exception {
    TestCertificate certificate = TestCertificate.forLoopback();
    String byAddress = valkey.enableTls(certificate);
    String byName = byAddress.replace("127.0.0.1", "localhost");
    Duration patience = Duration.ofSeconds(30);
    for (ValkeyServer server :
        List.of(
            new ValkeyServer(byName, null, patience),
            new ValkeyServer(byAddress, certificate.file(), patience))) {
      assertThat(server.diagnose()).singleElement().asString().contains("sslRootCert");
    }
    Samples.write(
        "kind: valkey, url: '%s', sslRootCert: '%s', prefix: 'i:', key: '{{after.id}}', value: x"
            .formatted(byName, certificate.file()),
        Samples.item(1, ""));
    valkey.awaitEntries("i:1=x");
  }

  @Test
  void aCommandThatIsRefusedAmongOthersIsNeverTakenForDone() {
    valkey.run("SET", "s", "not a stream");
    String keys = "kind: valkey, url: '%s', stream: s".formatted(valkey.url());
    assertThatThrownBy(() -> Samples.write(keys, Samples.item(1, ""), Samples.item(2, "")))
        .hasMessageContainingAll("WRONGTYPE", "Choose a name that nothing else uses");
  }

  @Test
  void settingsThatCouldLeaveAnEntryStaleOrDeleteAnothersAreRefused() {
    Map.of(
            "key: k", "Give a prefix",
            "key: k, prefix: ''", "Give a prefix",
            "key: k, prefix: p, concurrency: 2", "concurrency 1",
            "key: k, prefix: p, query: SELECT 1", "Give the dsn",
            "stream: s, ttlSeconds: 1", "no use with a stream")
        .forEach(
            (keys, cause) ->
                assertThatThrownBy(() -> rig.launch(config(keys))).hasMessageContaining(cause));
  }

  private String config(String keys) {
    return TestHost.SHOP
        + "reactions: [{kind: valkey, id: it, sources: [shop], url: '%s', %s}]"
            .formatted(valkey.url(), keys);
  }
}
