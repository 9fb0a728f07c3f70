package io.pgreflex.faults;

import io.pgreflex.host.config.HostConfig;
import io.pgreflex.query.CacheDamage;
import io.pgreflex.testkit.Eventually;
import io.pgreflex.testkit.HostProcess;
import io.pgreflex.testkit.TcpProxy;
import io.pgreflex.testkit.TestBroker;
import io.pgreflex.testkit.TestDatabase;
import io.pgreflex.testkit.TestPostgres;
import io.pgreflex.testkit.TestWebhook;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;

/** Two hosts, with a server each for the source, the state and the target, behind proxies. */
final class FaultDeployment implements AutoCloseable {
  /** A database on a server of its own, which the hosts reach through the proxy. */
  record Site(TestDatabase database, TcpProxy proxy) implements AutoCloseable {
    static Site create() {
      TestPostgres server = TestPostgres.withDefaultLimits();
      return new Site(server.newDatabase(), new TcpProxy(server));
    }

    TestPostgres server() {
      return database.server();
    }

    @Override
    public void close() {
      proxy.close();
      server().close();
    }
  }

  private final List<Site> sites = Stream.of(1, 2, 3).parallel().map(i -> Site.create()).toList();
  final Site source = sites.get(0);
  final Site state = sites.get(1);
  final Site target = sites.get(2);
  final AccountWriters ledger = new AccountWriters(source.database());
  final TestWebhook webhook = new TestWebhook();
  final TestBroker broker = TestBroker.shared();
  final String topic = broker.newTopic();
  final EditableConfig config = new EditableConfig();
  final HostPair hosts;

  private final Path caches = HostProcess.folderWith("");
  private final Random damage = new Random(1);

  FaultDeployment(boolean onDisk) {
    config.onDisk = onDisk;
    target
        .database()
        .sql(
            """
            CREATE TABLE calls (seq bigserial, reaction text, op text, id int, version bigint, event text, tx xid8);
            CREATE PROCEDURE record(text, text, int, bigint, text) LANGUAGE sql
              AS 'INSERT INTO calls VALUES (DEFAULT, $1, $2, $3, $4, $5, pg_current_xact_id())';
            CREATE PROCEDURE record_event(e jsonb) LANGUAGE sql AS $$
              INSERT INTO calls (reaction, op, id, version) VALUES ('outbox', e ->> 'tg_op',
                coalesce(e #>> '{new,id}', e #>> '{old,id}')::int, (e #>> '{new,version}')::bigint) $$;
            """);
    hosts = new HostPair(this::launch);
  }

  /** Once a host has installed the outbox. */
  void subscribe() {
    Eventually.holds(
        () ->
            source
                .database()
                .sql(
                    """
                    INSERT INTO pgstream.subscriptions (key, stream_id, operation, schema_name, table_name)
                    SELECT 'all', 1, op, 'public', 'accounts' FROM unnest('{INSERT,UPDATE,DELETE}'::text[]) op
                    """));
  }

  /** The config as it is now, for the operator's commands. */
  HostConfig config() {
    Path file = HostProcess.folderWith(config.yaml()).resolve("pgreflex.yaml");
    return HostConfig.load(file, variables(), name -> name);
  }

  @Override
  public void close() {
    ledger.close();
    hosts.close();
    webhook.close();
    sites.forEach(Site::close);
  }

  private HostProcess launch() {
    try {
      switch (damage.nextInt(4)) {
        case 0 -> CacheDamage.cutAFile(caches, damage);
        case 1 -> FileUtils.deleteQuietly(caches.toFile());
        default -> {}
      }
    } catch (RuntimeException changedMeanwhile) {
      // The other host has replaced that checkpoint.
    }
    return HostProcess.run(config.yaml(), variables());
  }

  private Map<String, String> variables() {
    return Map.of(
        "PGREFLEX_CACHE_DIR",
        caches.toString(),
        "SOURCE",
        source.proxy().dsn(source.database()),
        "STATE",
        state.proxy().dsn(state.database()),
        "TARGET",
        target.proxy().dsn(target.database()),
        "WEBHOOK",
        webhook.url(),
        "BROKER",
        broker.address(),
        "TOPIC",
        topic);
  }
}
