package io.pgreflex.faults;

/** The fault test's config. Each edit is undone by making it again. */
final class EditableConfig {
  private static final String CALLS =
      """
      dsn: '${TARGET}', defaultTemplate: {
          added: "CALL record('%1$s', 'INSERT', {{param after.id}}, {{param after.version}}, {{param event_id}})",
          updated: "CALL record('%1$s', 'UPDATE', {{param after.id}}, {{param after.version}}, {{param event_id}})",
          deleted: "CALL record('%1$s', 'DELETE', {{param before.id}}, NULL, {{param event_id}})"}""";
  private static final String YAML =
      """
      state: {dsn: '${STATE}'}
      sources:
      - {kind: postgres, id: bank, dsn: '${SOURCE}', tables: [public.accounts], maxReadRowsPerSecond: 200}
      - {kind: postgres-outbox, id: events, dsn: '${SOURCE}'}
      queries:
      - {id: rows, sources: [{sourceId: bank}], query: 'MATCH (a:accounts) RETURN a.id, a.version'}
      - {id: sums, sources: [{sourceId: bank}],
         query: 'MATCH (a:accounts) RETURN a.id %% %d AS bucket, sum(a.balance) AS total'}
      reactions:
      - {kind: storedproc-postgres, id: %s, queries: [rows], %s}
      - {kind: storedproc-postgres, id: threefold, queries: [rows], concurrency: 3, %s}
      - {kind: storedproc-postgres, id: outbox, sources: [events], dsn: '${TARGET}',
         defaultTemplate: {added: 'CALL record_event({{param after}})'}}
      - {kind: http, id: webhook, sources: [bank], baseUrl: '${WEBHOOK}', concurrency: 3, batchSize: 20}
      - {kind: kafka, id: kafka, queries: [rows], bootstrapServers: '${BROKER}', topic: '${TOPIC}'}
      - {kind: postgres-table, id: table, queries: [sums], dsn: '${TARGET}'}
      - {kind: postgres-table, id: copy, sources: [bank], dsn: '${TARGET}', table: %s}
      - {kind: log, id: log, sources: [bank], defaultTemplate: {
          added: 'seen {{event_id}} {{after.id}}|INSERT|{{after.version}} .',
          updated: 'seen {{event_id}} {{after.id}}|UPDATE|{{after.version}} .',
          deleted: 'seen {{event_id}} {{before.id}}|DELETE|NULL .'}}
      """;

  volatile boolean onDisk;
  private volatile boolean removed;
  private volatile boolean renamed;
  private volatile String queriedId = "queried";
  private volatile int buckets = 7;
  private volatile boolean moved;

  String yaml() {
    String queried = renamed ? queriedId + ", renamedFrom: " + otherId() : queriedId;
    String direct = "- {kind: storedproc-postgres, id: direct, sources: [bank], %s}\n";
    return YAML.replace("query:", onDisk ? "memoryLimitMb: 0, query:" : "query:")
            .formatted(
                buckets,
                queried,
                CALLS.formatted("queried"),
                CALLS.formatted("threefold"),
                copyTable())
        + (removed ? "" : direct.formatted(CALLS.formatted("direct")));
  }

  void removeOrPutBackReaction() {
    removed = !removed;
  }

  void renameReaction() {
    queriedId = otherId();
    renamed = true;
  }

  void editQuery() {
    buckets = buckets == 7 ? 5 : 7;
  }

  void moveKeptTable() {
    moved = !moved;
  }

  boolean lacksReaction() {
    return removed;
  }

  /** The present id of the reaction that records its calls as "queried". */
  String queriedId() {
    return queriedId;
  }

  int buckets() {
    return buckets;
  }

  String copyTable() {
    return moved ? "public.second_copy" : "public.first_copy";
  }

  private String otherId() {
    return queriedId.equals("queried") ? "requeried" : "queried";
  }
}
