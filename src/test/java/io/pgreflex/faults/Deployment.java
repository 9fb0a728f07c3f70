package io.pgreflex.faults;

import io.pgreflex.testkit.Broker;
import io.pgreflex.testkit.Database;
import io.pgreflex.testkit.Eventually;
import io.pgreflex.testkit.HostProcess;
import io.pgreflex.testkit.Postgres;
import io.pgreflex.testkit.Proxy;
import io.pgreflex.testkit.Webhook;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;

/** Two hosts on one config, with a source server and a target server, each behind a proxy. */
final class Deployment implements AutoCloseable {
  private static final String CALLS =
      """
      {added: "CALL record('%1$s', 'INSERT', {{param after.id}}, {{param after.version}}, {{param event_id}})",
       updated: "CALL record('%1$s', 'UPDATE', {{param after.id}}, {{param after.version}}, {{param event_id}})",
       deleted: "CALL record('%1$s', 'DELETE', {{param before.id}}, NULL, {{param event_id}})"}""";

  final Postgres sourceServer = Postgres.own();
  final Postgres targetServer = Postgres.own();
  final Database source = sourceServer.newDatabase();
  final Database target = targetServer.newDatabase();
  final Proxy sourceProxy = new Proxy(sourceServer);
  final Proxy targetProxy = new Proxy(targetServer);
  final Webhook webhook = new Webhook();
  final Broker broker = Broker.shared();
  final String topic = broker.newTopic();
  final String config =
      """
      sources:
      - {kind: postgres, id: bank, dsn: '%1$s', tables: [public.accounts]}
      - {kind: postgres-outbox, id: events, dsn: '%1$s'}
      queries:
      - {id: rows, sources: [{sourceId: bank}], query: 'MATCH (a:accounts) RETURN a.id, a.version'}
      - {id: sums, sources: [{sourceId: bank}],
         query: 'MATCH (a:accounts) RETURN a.id %% 7 AS bucket, sum(a.balance) AS total'}
      reactions:
      - {kind: storedproc-postgres, id: direct, sources: [bank], dsn: '%2$s', defaultTemplate: %3$s}
      - {kind: storedproc-postgres, id: queried, queries: [rows], dsn: '%2$s', defaultTemplate: %4$s}
      - {kind: storedproc-postgres, id: threefold, queries: [rows], concurrency: 3, dsn: '%2$s',
         defaultTemplate: %5$s}
      - {kind: storedproc-postgres, id: outbox, sources: [events], dsn: '%2$s',
         defaultTemplate: {added: 'CALL record_event({{param after}})'}}
      - {kind: http, id: webhook, sources: [bank], baseUrl: '%6$s', concurrency: 3, batchSize: 20}
      - {kind: kafka, id: kafka, queries: [rows], bootstrapServers: '%7$s', topic: %8$s}
      - {kind: postgres-table, id: table, queries: [sums], dsn: '%2$s'}
      - {kind: log, id: log, sources: [bank], defaultTemplate: {
         added: 'seen {{event_id}} {{after.id}}|INSERT|{{after.version}} .',
         updated: 'seen {{event_id}} {{after.id}}|UPDATE|{{after.version}} .',
         deleted: 'seen {{event_id}} {{before.id}}|DELETE|NULL .'}}
      """
          .formatted(
              sourceProxy.dsn(source),
              targetProxy.dsn(target),
              CALLS.formatted("direct"),
              CALLS.formatted("queried"),
              CALLS.formatted("threefold"),
              webhook.url(),
              broker.address(),
              topic);

  private final List<HostProcess> running = new ArrayList<>();
  private final List<HostProcess> all = new ArrayList<>();

  Deployment() {
    target.sql(
        """
        CREATE TABLE calls (seq bigserial, reaction text, op text, id int, version bigint, event text, tx xid8);
        CREATE PROCEDURE record(text, text, int, bigint, text) LANGUAGE sql
          AS 'INSERT INTO calls VALUES (DEFAULT, $1, $2, $3, $4, $5, pg_current_xact_id())';
        CREATE PROCEDURE record_event(e jsonb) LANGUAGE sql AS $$
          INSERT INTO calls (reaction, op, id, version) VALUES ('outbox', e ->> 'tg_op',
            coalesce(e #>> '{new,id}', e #>> '{old,id}')::int, (e #>> '{new,version}')::bigint) $$;
        """);
  }

  /** Once a host has installed the outbox. */
  void subscribe() {
    Eventually.holds(
        () ->
            source.sql(
                """
                INSERT INTO pgstream.subscriptions (key, stream_id, operation, schema_name, table_name)
                SELECT 'all', 1, op, 'public', 'accounts' FROM unnest('{INSERT,UPDATE,DELETE}'::text[]) op
                """));
  }

  /** Starts a host in place of each that has ended, and waits until one is ready. */
  HostProcess active() {
    AtomicReference<HostProcess> ready = new AtomicReference<>();
    Eventually.holds(
        Duration.ofMinutes(3),
        () -> {
          running.removeIf(host -> ProcessHandle.of(host.pid()).isEmpty());
          while (running.size() < 2) {
            running.add(HostProcess.run(config));
            all.add(running.get(running.size() - 1));
          }
          // Each may have won one of the sources, and faults should meet them in turn.
          Collections.rotate(running, 1);
          ready.set(running.stream().filter(Deployment::isReady).findFirst().orElseThrow());
        });
    return ready.get();
  }

  /**
   * Waits until a host other than this one, which may be frozen, has delivered the latest changes.
   */
  void awaitSuccessorOf(HostProcess host) {
    running.stream().filter(other -> !other.equals(host)).forEach(HostProcess::awaitReady);
    String latest = source.value("SELECT last_value FROM versions");
    target.awaitRows(
        "SELECT DISTINCT reaction FROM calls WHERE reaction IN ('direct', 'outbox') AND version > %s ORDER BY 1"
            .formatted(latest),
        "direct",
        "outbox");
  }

  /** What all the hosts have printed. */
  Stream<String> output() {
    return all.stream().flatMap(host -> host.output().lines());
  }

  @Override
  public void close() {
    running.forEach(HostProcess::close);
    webhook.close();
    sourceProxy.close();
    targetProxy.close();
    sourceServer.close();
    targetServer.close();
  }

  private static boolean isReady(HostProcess host) {
    try {
      return host.readiness().statusCode() == 200;
    } catch (IllegalStateException notListening) {
      return false;
    }
  }
}
